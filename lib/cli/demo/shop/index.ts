import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { addPastLetters } from '../../../local/past-letters.js';
import { type Stack, startStack } from '../../../local/stack.js';
import type { NewMessage } from '../../../model/message.js';
import { liveOrder, OPENING, pastLetters } from './story.js';

/** A retry waits until the invocation that last ran the message must have ended, so the timeout is short. */
const SHOP = { entry: join(__dirname, 'handler'), queueName: 'shop.fifo', keepBodies: true, timeoutSeconds: 10 };
const ORDER_EVERY_MS = 1_000;

/** A local stack with a day of trouble behind it, and orders that keep coming until it is stopped. */
export async function startShop(): Promise<Stack> {
  const stack = await startStack(SHOP);
  const send = (message: NewMessage): unknown => stack.queue.send({ ...message, deduplicationId: randomUUID() });
  try {
    await Promise.all([stack.warmUp(), addPastLetters(stack, pastLetters(Date.now()))]);
  } catch (error) {
    await stack.stop();
    throw error;
  }
  for (const message of OPENING) send(message);

  let orders = 0;
  const timer = setInterval(() => send(liveOrder(orders++)), ORDER_EVERY_MS);
  return {
    ...stack,
    stop() {
      clearInterval(timer);
      return stack.stop();
    },
  };
}
