import type { Received } from './handlers/shipping.js';
import { sqs } from './support/clients.js';
import { eventually } from './support/eventually.js';
import { logOf } from './support/logs.js';
import { depth, orders, outcomeOf, send } from './support/orders.js';
import { resultOf } from './support/programs.js';
import { deployed, setMapping } from './support/stack.js';

// The path of docs/powertools.md. The second test goes on from the first.
const stack = deployed('moving', { deploys: 0 }, { app: 'test/localstack/moving-app.ts' });

/** Waits until the function has handled the batch that begins with order `head`, on that receive. */
const handled = (head: number, receives: number) =>
  eventually(async () => {
    const lines = (await logOf(stack)).flatMap((line) => line.match(/\{"received":.*\}/) ?? []);
    const batches: Received[] = lines.map((json) => JSON.parse(json).received);
    const batch = batches.find((each) => each.numbers[0] === head && each.receives === receives);
    expect(batch).toBeDefined();
    return batch as Received;
  });

/** Does what the visibility timeout would do in the end. */
async function endWait({ receiptHandles }: Received): Promise<void> {
  const Entries = receiptHandles.map((ReceiptHandle, index) => ({
    Id: `${index}`,
    ReceiptHandle,
    VisibilityTimeout: 1,
  }));
  const { Failed = [] } = await sqs.changeMessageVisibilityBatch({ QueueUrl: stack.queueUrl, Entries });
  expect(Failed).toEqual([]);
}

/** Sends them while nothing polls, so that they come as one batch. */
async function sendTogether(batch: ReturnType<typeof orders>): Promise<string[]> {
  await setMapping(stack.mappingId, 'Disabled');
  const ids = await send(stack, batch);
  await setMapping(stack.mappingId, 'Enabled');
  return ids;
}

test('a poison and its followers, in flight on their last receive, outlast both deploys; then the poison goes alone', async () => {
  const { queueUrl, functionName, mappingId } = stack;
  const ids = await sendTogether(orders(4, { 1: 'always' }));
  await endWait(await handled(1, 1));
  await endWait(await handled(1, 2));
  const onLastReceive = await handled(1, 3);
  expect(onLastReceive.numbers).toEqual([1, 2, 3, 4]);

  await stack.deploy({ deploys: 1 });
  await endWait(onLastReceive);
  const betweenDeploys = await handled(1, 4);
  expect(await depth(stack.deadLetterQueueUrl)).toBe(0);

  await stack.deploy({ deploys: 2 });
  await endWait(betweenDeploys);

  const { ran, attemptsOf, deadLetters } = await outcomeOf(stack, ids);
  expect(ran).toEqual([1, 1, 1, 1, 1, 1, 1, 2, 3, 4]);
  expect(attemptsOf(1).slice(4)).toEqual([1, 2, 3]);
  expect(deadLetters).toMatchObject([{ number: 1, verdict: { reason: 'attempts-exhausted', attempts: 3 } }]);
  expect(stack).toMatchObject({ queueUrl, functionName, mappingId });
  expect(await resultOf('doctor', '--stack', stack.name)).toMatchObject({ findings: [], unchecked: [] });
});

test('going back, the old handler runs a message that was waiting, and then its followers', async () => {
  const ids = await sendTogether([{ number: 11, fail: 'in-the-new-code' }, { number: 12 }, { number: 13 }]);
  const waiting = await handled(11, 1);

  await stack.deploy({ deploys: 1 });
  await endWait(waiting);

  expect(await outcomeOf(stack, ids)).toMatchObject({ ran: [11, 11, 12, 13], deadLetters: [] });
});
