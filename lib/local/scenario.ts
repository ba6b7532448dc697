import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { NewMessage, QueuedMessage } from '../model/message.js';
import { type Entry, toEntry } from './log-line.js';
import type { Interceptor } from './server.js';
import { type StackEvent, type StackOptions, startStack } from './stack.js';

export interface Scenario extends Omit<StackOptions, 'onEvent'> {
  /** All are in the queue before the first receive. */
  readonly messages: readonly NewMessage[];
  /** Sees each AWS call that the function makes, and can fail it. */
  readonly intercept?: Interceptor;
  /** The run ends after this long even if messages remain. */
  readonly giveUpAfterSeconds: number;
  readonly onEvent?: (event: Recorded) => void;
}

/** `at` is in seconds since the messages were sent. */
export type Recorded<Type = StackEvent['type']> = Extract<StackEvent, { readonly type: Type }> & {
  readonly at: number;
};

export interface Recording {
  /** The queue emptied and every invocation ended. */
  readonly finished: boolean;
  readonly seconds: number;
  /** The id of each message, in the order given. */
  readonly ids: readonly string[];
  /** All that happened, in order. */
  readonly events: readonly Recorded[];
  /** The lines of the function's log that are JSON objects, parsed. */
  readonly entries: readonly Entry[];
  readonly deadLetters: readonly QueuedMessage[];
}

export function eventsOf<Type extends StackEvent['type']>(events: readonly Recorded[], type: Type): Recorded<Type>[] {
  return events.filter((event): event is Recorded<Type> & Recorded => event.type === type);
}

/** Starts a stack, sends the messages, waits until the queue is empty, stops the stack and tells what happened. */
export async function runScenario(scenario: Scenario, signal?: AbortSignal): Promise<Recording> {
  const events: Recorded[] = [];
  let sentAt = performance.now();
  const elapsed = (): number => (performance.now() - sentAt) / 1000;
  let running = 0;
  const stack = await startStack({
    ...scenario,
    onEvent(event) {
      if (event.type === 'delivered') running++;
      if (event.type === 'returned' || event.type === 'failed') running--;
      const recorded = { ...event, at: elapsed() };
      events.push(recorded);
      scenario.onEvent?.(recorded);
    },
  });

  try {
    stack.server.intercept(scenario.intercept);
    sentAt = performance.now();
    const ids = scenario.messages.map((message) => stack.queue.send({ deduplicationId: randomUUID(), ...message }).id);
    const isFinished = (): boolean => stack.queue.nextChangeAt() === undefined && running === 0;
    while (!isFinished() && elapsed() < scenario.giveUpAfterSeconds && !signal?.aborted) await setTimeout(20);
    return {
      finished: isFinished(),
      seconds: elapsed(),
      ids,
      events,
      entries: eventsOf(events, 'log').flatMap<Entry>(({ line }) => toEntry(line) ?? []),
      deadLetters: eventsOf(events, 'dead-letter').map(({ message }) => message),
    };
  } finally {
    await stack.stop();
  }
}
