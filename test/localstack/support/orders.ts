import { randomUUID } from 'node:crypto';
import type { Message } from '@aws-sdk/client-sqs';
import { VERDICT_ATTRIBUTE, type Verdict } from '../../../lambda/core/verdict.js';
import { sqs } from './clients.js';
import { eventually } from './eventually.js';
import { logOf, runsIn } from './logs.js';
import type { Stack } from './stack.js';

export interface Order {
  readonly number: number;
  readonly fail?: string;
  readonly group?: string;
}

/** Orders 1 to `length`. `failures` says, by number, how some are to fail. */
export function orders(length: number, failures: Readonly<Record<number, string>> = {}): Order[] {
  return Array.from({ length }, (_, index) => ({ number: index + 1, fail: failures[index + 1] }));
}

/** Sends them in one call. Returns the message ids. */
export async function send({ queueUrl }: Stack, batch: readonly Order[]): Promise<string[]> {
  const Entries = batch.map(({ group = 'a', ...body }) => ({
    Id: String(body.number),
    MessageGroupId: group,
    MessageDeduplicationId: randomUUID(),
    MessageBody: JSON.stringify(body),
  }));
  const { Successful = [], Failed = [] } = await sqs.sendMessageBatch({ QueueUrl: queueUrl, Entries });
  expect(Failed).toEqual([]);
  return Successful.map(({ MessageId = '' }) => MessageId);
}

/** Messages waiting and in flight. */
export async function depth(QueueUrl: string): Promise<number> {
  const { Attributes = {} } = await sqs.getQueueAttributes({
    QueueUrl,
    AttributeNames: ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'],
  });
  return Object.values(Attributes).reduce((sum, count) => sum + Number(count), 0);
}

export function emptied({ queueUrl }: Stack): Promise<void> {
  return eventually(async () => expect({ inTheQueue: await depth(queueUrl) }).toEqual({ inTheQueue: 0 }));
}

function toDeadLetter({ Body = '', Attributes, MessageAttributes }: Message) {
  const verdict = MessageAttributes?.[VERDICT_ATTRIBUTE]?.StringValue;
  return {
    ...(JSON.parse(Body) as Order),
    group: Attributes?.MessageGroupId,
    verdict: verdict === undefined ? undefined : (JSON.parse(verdict) as Verdict),
  };
}

/** Empties the dead-letter queue, and returns what it held. */
export async function takeDeadLetters({ deadLetterQueueUrl: QueueUrl }: Stack) {
  const taken: Message[] = [];
  for (;;) {
    const { Messages = [] } = await sqs.receiveMessage({
      QueueUrl,
      MaxNumberOfMessages: 10,
      WaitTimeSeconds: 2,
      MessageAttributeNames: ['All'],
      MessageSystemAttributeNames: ['MessageGroupId'],
    });
    if (Messages.length === 0) return taken.map(toDeadLetter);
    for (const { ReceiptHandle } of Messages) await sqs.deleteMessage({ QueueUrl, ReceiptHandle });
    taken.push(...Messages);
  }
}

/** The function's log once the queue is empty. Logs lag, so a last message marks the end that they must reach. */
export async function finalLog(stack: Stack): Promise<string[]> {
  await emptied(stack);
  const [marker] = await send(stack, [{ number: 0 }]);
  const log = await eventually(async () => {
    const lines = await logOf(stack);
    expect(runsIn(lines).map(({ messageId }) => messageId)).toContain(marker);
    return lines;
  });
  await emptied(stack);
  return log;
}

/** What became of the messages `ids`: the order's number for each run, in turn, and the dead letters. */
export async function outcomeOf(stack: Stack, ids: readonly string[]) {
  const runs = runsIn(await finalLog(stack)).filter(({ messageId }) => ids.includes(messageId));
  return {
    ran: runs.map(({ number }) => number),
    attemptsOf: (order: number) => runs.filter(({ number }) => number === order).map(({ attempt }) => attempt),
    deadLetters: await takeDeadLetters(stack),
  };
}

export async function play(stack: Stack, batch: readonly Order[]) {
  return outcomeOf(stack, await send(stack, batch));
}
