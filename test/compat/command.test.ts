import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { useCommandInProcess } from '../lib/cli/in-process.js';
import letter from './6007ca2/dead-letter.json';

const { local, setUp } = useCommandInProcess();

const attributes = {
  logo: { DataType: 'Binary.gif', BinaryValue: Buffer.of(0, 255) },
  price: { DataType: 'Number', StringValue: '1.10' },
};
const MESSAGES = [
  { groupId: 'customer-7', body: '{"order":5}', attributes },
  { groupId: 'customer-7', body: '{ "id": 9007199254740993 } é😀', attributes: {} },
];
const contents = (messages) => messages.map(({ groupId, body, attributes }) => ({ groupId, body, attributes }));

test.each(['drained.jsonl', 'unsent.jsonl'])("6007ca2's %s is sent whole", async (name) => {
  const { json, write, arrived } = setUp();
  write(name, readFileSync(join(__dirname, '6007ca2', name)));
  await json(`send ${name}`);
  expect(contents(arrived)).toEqual(MESSAGES);
  if (name === 'unsent.jsonl') expect(arrived[1].deduplicationId).toBe('mine');
});

test("6007ca2's dead letter is listed with its verdict, and redriven whole", async () => {
  const { json, env } = setUp();
  const { sqs, endpoint } = local.server;
  const deadLetterQueue = sqs.createQueue('orders-dlq.fifo');
  const queue = sqs.createQueue('orders.fifo', { redrive: { deadLetterQueue, maxReceiveCount: 100 } });
  env.UNJAM_QUEUE_URL = sqs.urlOf(queue);
  env.UNJAM_LEDGER_TABLE = 'without-index';
  await local.server.createLedger('without-index', { indexed: false });
  const { logo } = letter.MessageAttributes;
  const MessageAttributes = {
    ...letter.MessageAttributes,
    logo: { ...logo, BinaryValue: Buffer.from(logo.BinaryValue, 'base64') },
  };
  const client = new SQSClient({ endpoint });
  await client.send(new SendMessageCommand({ ...letter, MessageAttributes, QueueUrl: sqs.urlOf(deadLetterQueue) }));
  client.destroy();

  expect((await json('dlq list')).deadLetters).toMatchObject([
    { groupId: 'customer-7', reason: 'attempts-exhausted', error: 'Error: no stock', attempts: 3 },
  ]);
  await json('dlq redrive --yes');
  expect(contents(queue.receive(10))).toEqual([MESSAGES[0]]);
});
