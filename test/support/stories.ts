import { fifoHandler } from 'sqs-unjam';
import { elapsedSeconds, simulate } from 'sqs-unjam/testing';

export const TIGHT = { batchSize: 5, visibilityTimeoutSeconds: 30, retentionSeconds: 180, timeoutSeconds: 4 };

export const range = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** Messages `a1`, `a2`, … of group `a`. */
export const group = (groupId, count) => range(count).map((number) => ({ groupId, body: `${groupId}${number}` }));

// Made once, since Jest is slow to map a stack to its source, and the handler logs the stack of each failure.
const FAILURE = new Error('it failed');

export const fail = (thrown = FAILURE) => {
  throw thrown;
};

/**
 * Simulates `fifoHandler` over a function that does for each body what `acts` says, and succeeds for any other. An act
 * is given the number of this run of its message. Bodies are listed in `started` and `finished` as that happens.
 */
export async function story(messages, acts = {}, options = {}, settings = {}) {
  const started = [];
  const finished = [];
  const startTimes = {};
  const handler = fifoHandler(async (message, context) => {
    const { body } = message;
    started.push(body);
    startTimes[body] = [...(startTimes[body] ?? []), elapsedSeconds()];
    await (acts[body] ?? acts.any)?.(startTimes[body].length, context, message);
    finished.push(body);
  }, options);

  const simulation = await simulate(handler, messages, settings);
  const of = (body) => simulation.messages.find((message) => message.body === body);
  return Object.assign(simulation, {
    started,
    finished,
    startTimes,
    of,
    dead: simulation.deadLetters.map(({ body }) => body),
    /** The whole seconds between one run of a message and the next. */
    waits: (body) => startTimes[body].slice(1).map((at, index) => Math.floor(at - startTimes[body][index])),
    logged: (event) => simulation.log.filter((entry) => entry.event === event),
  });
}

export const bodies = (messages) => messages.map(({ body }) => body);
export const times = (list, item) => list.filter((one) => one === item).length;
