import { startServer } from '../../../lib/local/server.js';

/** A local server for the tests of one file, and a way to get a fresh queue on it. */
export function useServer(options = {}) {
  const local = { server: undefined, createQueue };
  let queues = 0;
  beforeAll(async () => {
    local.server = await startServer(options);
  });
  afterEach(() => local.server.intercept());
  afterAll(() => local.server.stop());

  /** `arrived` is all that the queue has accepted, in order. */
  function createQueue(settings = {}) {
    const { sqs } = local.server;
    const name = `orders-${++queues}`;
    const deadLetterQueue = sqs.createQueue(`${name}-dlq.fifo`);
    const queue = sqs.createQueue(`${name}.fifo`, { redrive: { deadLetterQueue, maxReceiveCount: 100 }, ...settings });
    const arrived = [];
    queue.observe(({ type, message }) => type === 'sent' && arrived.push(message));
    return { queue, deadLetterQueue, arrived, queueUrl: sqs.urlOf(queue) };
  }
  return local;
}

/** Bodies "0", "1", …, dealt to the groups "g0", "g1", … in turn. */
export function numbered(count, groups) {
  return Array.from({ length: count }, (_, index) => ({ groupId: `g${index % groups}`, body: String(index) }));
}

/** Two lists give the same answer exactly when they hold the same messages, each group in the same order. */
export function byGroup(messages) {
  const groups = {};
  for (const { groupId, body } of messages) {
    groups[groupId] ??= [];
    groups[groupId].push(body);
  }
  return groups;
}

/** An interceptor for one action. */
export const on = (action, fault) => (call) => (call.action === action ? fault(call.input) : undefined);

export const DENIED = { type: 'fail', status: 403, code: 'AccessDenied' };
