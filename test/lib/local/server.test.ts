import { DynamoDB, DynamoDBClient, GetItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { SQS } from '@aws-sdk/client-sqs';
import { startServer } from '../../../lib/local/server.js';

let server;
let sqs;
let QueueUrl;
let queues = 0;

const create = async (Attributes = {}, QueueName = `queue-${++queues}.fifo`) =>
  (await sqs.createQueue({ QueueName, Attributes: { FifoQueue: 'true', ...Attributes } })).QueueUrl;
const entry = (Id, more = {}) => ({ Id, MessageBody: Id, MessageGroupId: 'g', MessageDeduplicationId: Id, ...more });
const send = (id, more = {}) => sqs.sendMessage({ QueueUrl, ...entry(id, more) });
const sendBatch = (...Entries) => sqs.sendMessageBatch({ QueueUrl, Entries });
const receive = async (more = {}) =>
  (await sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages: 10, ...more })).Messages ?? [];
const bodies = async () => (await receive()).map(({ Body }) => Body);
const attributes = async (url = QueueUrl) =>
  (await sqs.getQueueAttributes({ QueueUrl: url, AttributeNames: ['All'] })).Attributes;

beforeAll(async () => {
  server = await startServer();
  sqs = new SQS({ endpoint: server.endpoint, maxAttempts: 1 });
});
beforeEach(async () => {
  server.intercept();
  QueueUrl = await create();
});
afterAll(() => server.stop());

test('the server listens on loopback', () => {
  expect(server.endpoint).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
});

test('a body and its attributes come back as they were sent', async () => {
  const MessageAttributes = {
    note: { DataType: 'String.custom', StringValue: 'größe 🙂' },
    image: { DataType: 'Binary.gif', BinaryValue: Uint8Array.of(0, 255, 128) },
  };
  const sent = await send('a', { MessageBody: '注文\r\n🙂', MessageAttributes });
  const [message] = await receive({ MessageAttributeNames: ['All'], MessageSystemAttributeNames: ['All'] });

  expect(message).toMatchObject({ MessageId: sent.MessageId, Body: '注文\r\n🙂' });
  expect(message.MessageAttributes.note).toEqual(MessageAttributes.note);
  expect([...message.MessageAttributes.image.BinaryValue]).toEqual([0, 255, 128]);
  expect(message.MD5OfMessageAttributes).toBe(sent.MD5OfMessageAttributes);
  expect(message.Attributes).toMatchObject({
    ApproximateReceiveCount: '1',
    MessageGroupId: 'g',
    MessageDeduplicationId: 'a',
    SequenceNumber: sent.SequenceNumber,
  });
});

test('a receive gives only the attributes that it asks for', async () => {
  const value = { DataType: 'String', StringValue: 'x' };
  await send('a', { MessageAttributes: { 'shop.id': value, other: value } });

  const [bare] = await receive({ VisibilityTimeout: 0 });
  expect([bare.Attributes, bare.MessageAttributes]).toEqual([undefined, undefined]);
  const [some] = await receive({ MessageAttributeNames: ['shop.*'], MessageSystemAttributeNames: ['MessageGroupId'] });
  expect([some.Attributes, some.MessageAttributes]).toEqual([{ MessageGroupId: 'g' }, { 'shop.id': value }]);
});

test('a long poll ends when a message arrives, and when one becomes visible again', async () => {
  const polling = receive({ WaitTimeSeconds: 20, VisibilityTimeout: 1 });
  await attributes();
  await send('a');
  expect(await polling).toHaveLength(1);
  expect(await receive({ WaitTimeSeconds: 20 })).toHaveLength(1);
});

test('a long poll of an empty queue ends empty', async () => {
  expect(await receive({ WaitTimeSeconds: 1 })).toEqual([]);
});

test('batch entries fail one by one', async () => {
  const sent = await sendBatch(entry('a'), entry('b', { MessageBody: '\0' }), entry('c'));
  expect(sent.Failed).toMatchObject([{ Id: 'b', Code: 'InvalidMessageContents', SenderFault: true }]);

  const [a, c] = await receive();
  const garbage = { Id: 'x', ReceiptHandle: 'garbage', VisibilityTimeout: 0 };
  const failed = { Failed: [{ Id: 'x', Code: 'ReceiptHandleIsInvalid' }] };
  const deleting = [garbage, { Id: 'a', ReceiptHandle: a.ReceiptHandle }];
  const changing = [garbage, { Id: 'c', ReceiptHandle: c.ReceiptHandle, VisibilityTimeout: 0 }];
  expect(await sqs.deleteMessageBatch({ QueueUrl, Entries: deleting })).toMatchObject(failed);
  expect(await sqs.changeMessageVisibilityBatch({ QueueUrl, Entries: changing })).toMatchObject(failed);
  expect(await bodies()).toEqual(['c']);
});

const half = { MessageBody: 'x'.repeat(524_289) };
test.each([
  ['EmptyBatchRequest', () => sendBatch()],
  ['TooManyEntriesInBatchRequest', () => sendBatch(...[...'abcdefghijk'].map((id) => entry(id)))],
  ['BatchEntryIdsNotDistinct', () => sendBatch(entry('a'), entry('a'))],
  ['InvalidBatchEntryId', () => sendBatch(entry('a'), entry('b.'))],
  ['BatchRequestTooLong', () => sendBatch(entry('a', half), entry('b', half))],
  ['MissingParameter', () => sendBatch(entry('a'), entry('b', { MessageGroupId: undefined }))],
  ['InvalidParameterValue', () => sendBatch(entry('a'), entry('b', { MessageDeduplicationId: undefined }))],
  ['InvalidParameterValue', () => send('a', { DelaySeconds: 1 })],
  ['InvalidParameterValue', () => receive({ WaitTimeSeconds: 21 })],
  ['InvalidParameterValue', () => create({ RedrivePolicy: '{"deadLetterTargetArn":"none"}' })],
  ['InvalidAttributeValue', () => create({ DelaySeconds: '5' })],
  ['InvalidAttributeValue', () => create({ MessageRetentionPeriod: '59' })],
  ['InvalidAttributeName', () => create({ Colour: 'red' })],
  ['ReceiptHandleIsInvalid', () => sqs.deleteMessage({ QueueUrl, ReceiptHandle: 'garbage' })],
  ['QueueDoesNotExist', () => sqs.getQueueUrl({ QueueName: 'absent.fifo' })],
  ['UnsupportedOperation', () => sqs.listQueueTags({ QueueUrl })],
])('a whole call is refused as %s, and nothing is enqueued (%#)', async (name, call) => {
  await expect(call()).rejects.toMatchObject({ name });
  expect(await bodies()).toEqual([]);
});

test('a queue may be created again, but not with other attributes', async () => {
  const url = await create({ VisibilityTimeout: '5' }, 'twice.fifo');
  expect(await create({ VisibilityTimeout: '5' }, 'twice.fifo')).toBe(url);
  await expect(create({ VisibilityTimeout: '6' }, 'twice.fifo')).rejects.toMatchObject({ name: 'QueueNameExists' });
});

test('a redrive policy that is set can be read, and moves messages', async () => {
  const deadLetters = await create();
  const RedrivePolicy = JSON.stringify({
    deadLetterTargetArn: (await attributes(deadLetters)).QueueArn,
    maxReceiveCount: 1,
  });
  await sqs.setQueueAttributes({ QueueUrl, Attributes: { RedrivePolicy, VisibilityTimeout: '0' } });
  await send('a');

  expect([await bodies(), await bodies()]).toEqual([['a'], []]);
  expect(await attributes()).toMatchObject({ RedrivePolicy, ApproximateNumberOfMessages: '0' });
  expect(await attributes(deadLetters)).toMatchObject({ ApproximateNumberOfMessages: '1' });
});

test('a purged queue is empty, and a deleted one is gone', async () => {
  await send('a');
  await sqs.purgeQueue({ QueueUrl });
  expect(await bodies()).toEqual([]);
  await sqs.deleteQueue({ QueueUrl });
  await expect(receive()).rejects.toMatchObject({ name: 'QueueDoesNotExist' });
});

test.each([
  [{}, '{}', 'UnsupportedOperation'],
  [{ 'x-amz-target': 'AmazonSQS.SendMessage' }, '{', 'SerializationException'],
])('a request that is not an AWS call is refused (%#)', async (headers, body, code) => {
  const response = await fetch(server.endpoint, { method: 'POST', headers, body });
  expect([response.status, (await response.json()).__type]).toEqual([400, code]);
});

test('the ledger answers at the same endpoint, with its own errors', async () => {
  await server.createLedger('ledger');
  const dynamo = new DynamoDBClient({ endpoint: server.endpoint });
  const Item = { id: { S: 'é' } };
  const put = new PutItemCommand({ TableName: 'ledger', Item, ConditionExpression: 'attribute_not_exists(id)' });

  await dynamo.send(put);
  await expect(dynamo.send(put)).rejects.toMatchObject({ name: 'ConditionalCheckFailedException' });
  expect(await dynamo.send(new GetItemCommand({ TableName: 'ledger', Key: Item }))).toMatchObject({ Item });
});

test("the ledger's index lists only the rows that ask for it", async () => {
  await server.createLedger('indexed');
  const dynamo = new DynamoDB({ endpoint: server.endpoint });
  const listed = { id: { S: 'a' }, list: { S: 'waiting' }, groupId: { S: 'g' }, version: { N: '1' } };
  for (const Item of [listed, { id: { S: 'b' } }]) await dynamo.putItem({ TableName: 'indexed', Item });
  expect((await dynamo.scan({ TableName: 'indexed', IndexName: 'Listing' })).Items).toEqual([listed]);
});

describe('an interceptor', () => {
  const onSend = (fault) => server.intercept(({ action }) => (action.startsWith('Send') ? fault : undefined));

  test('fails a call, which then does nothing', async () => {
    onSend({ type: 'fail', code: 'RequestThrottled', status: 400 });
    await expect(send('a')).rejects.toMatchObject({ name: 'RequestThrottled' });
    expect(await bodies()).toEqual([]);
  });

  test('loses the reply to a call that took effect', async () => {
    onSend({ type: 'lose-reply' });
    await expect(send('a')).rejects.toThrow('socket hang up');
    expect(await bodies()).toEqual(['a']);
  });

  test('refuses single entries', async () => {
    onSend({ type: 'fail-in-part', ids: ['a'] });
    expect((await sendBatch(entry('a'), entry('b'))).Failed).toMatchObject([{ Id: 'a', SenderFault: false }]);
    expect(await bodies()).toEqual(['b']);
  });

  test('holds a call back for as long as it likes', async () => {
    let release;
    onSend(new Promise((resolve) => (release = resolve)));
    const sending = send('a');
    expect(await bodies()).toEqual([]);
    release();
    await sending;
    expect(await bodies()).toEqual(['a']);
  });

  test('answers in place of the service', async () => {
    server.intercept(() => ({ type: 'reply', output: { Attributes: { FifoQueue: 'false' } } }));
    expect(await attributes()).toEqual({ FifoQueue: 'false' });
  });
});
