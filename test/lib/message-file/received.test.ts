import { read } from './support.js';

const traceHeader = 'Root=1-5759e988-bd862e3fe1be46a994272793;Sampled=1';
const SYSTEM = {
  MessageGroupId: 'a',
  MessageDeduplicationId: 'old',
  AWSTraceHeader: `${traceHeader};Lineage=1:a87bd80c:3`,
  SentTimestamp: '1',
};
const BODY = '{"id": 9007199254740993}';

const RECEIVED = {
  MessageId: 'm',
  ReceiptHandle: 'r',
  MD5OfBody: '0',
  Body: BODY,
  Attributes: SYSTEM,
  MessageAttributes: { logo: { BinaryValue: 'AP8=', DataType: 'Binary.gif' } },
};
const LISTS = { stringListValues: [], binaryListValues: [] };
const RECORD = {
  messageId: 'm',
  receiptHandle: 'r',
  body: BODY,
  attributes: SYSTEM,
  messageAttributes: { logo: { stringValue: null, binaryValue: 'AP8=', ...LISTS, dataType: 'Binary.gif' } },
  eventSource: 'aws:sqs',
  awsRegion: 'us-east-1',
};
const indented = (value) => `${JSON.stringify(value, null, 4)}\n`;

test.each([
  ['the output of receive-message', indented({ Messages: [RECEIVED, RECEIVED] })],
  [
    'several outputs joined',
    [[RECEIVED], [], [RECEIVED]].map((Messages) => indented({ Messages, ResponseMetadata: {} })).join(''),
  ],
  ['its list alone', indented([RECEIVED, RECEIVED])],
  ['a Lambda event', indented({ Records: [RECORD, RECORD] })],
  ['its records alone', indented(RECORD).repeat(2)],
])('%s gives the messages as they were sent, each with a new deduplication id', async (_, content) => {
  const attributes = { logo: { DataType: 'Binary.gif', BinaryValue: Buffer.of(0, 255) } };
  const message = {
    messageId: 'm',
    groupId: 'a',
    body: BODY,
    attributes,
    traceHeader,
    deduplicationId: expect.any(String),
  };
  const messages = await read(content);
  expect(messages).toEqual([message, message]);
  expect(new Set(['old', ...messages.map(({ deduplicationId }) => deduplicationId)]).size).toBe(3);
});

test('a received dead letter names its queue, and is sent without its verdict', async () => {
  const verdict = { DataType: 'String', StringValue: '{"reason":"rule","queue":"refunds.fifo"}' };
  const [message] = await read(indented({ ...RECEIVED, MessageAttributes: { 'unjam.verdict': verdict } }));
  expect([message.queue, message.deadLetter, message.attributes]).toEqual(['refunds.fifo', { reason: 'rule' }, {}]);
});

test('a received dead letter that SQS moved names the queue that it came from', async () => {
  const Attributes = { ...SYSTEM, DeadLetterQueueSourceArn: 'arn:aws:sqs:us-east-1:123456789012:refunds.fifo' };
  const [message] = await read(indented({ ...RECEIVED, Attributes }));
  expect([message.queue, message.deadLetter]).toEqual(['refunds.fifo', { reason: 'moved-by-sqs' }]);
});

test('a message that was received without its group is refused at its own line, with the option to use', async () => {
  const content = `{"Messages": [\n${JSON.stringify(RECEIVED)},\n\n${JSON.stringify({ ...RECEIVED, Attributes: undefined })}]}`;
  await expect(read(content)).rejects.toMatchObject({
    line: 4,
    message: expect.stringContaining('--attribute-names All'),
  });
});
