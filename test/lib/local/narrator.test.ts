import { realClock } from '../../../lambda/core/clock.js';
import { Narrator } from '../../../lib/cli/narrator.js';
import { FifoQueue } from '../../../lib/model/fifo-queue.js';
import { toEvent } from '../../../lib/model/sqs-event.js';

let narrator;
let messages;
let opening;
const log = (entry) => narrator.linesFor({ type: 'log', line: JSON.stringify(entry) });

beforeEach(() => {
  const queue = new FifoQueue('queue.fifo', realClock);
  for (const [index, groupId] of ['a', 'b', 'a'].entries())
    queue.send({ groupId, body: 'x', deduplicationId: `${index}` });
  messages = queue.receive(10);
  narrator = new Narrator(true);
  opening = narrator.linesFor({ type: 'delivered', invocation: 1, event: toEvent(messages, queue.arn) });
});

test('a delivery is told by group, and its end as Lambda reads the response', () => {
  expect(opening).toEqual(['delivery 1: #1 #3 (a), #2 (b)']);
  const response = { batchItemFailures: [{ itemIdentifier: messages[1].id }] };
  expect(narrator.linesFor({ type: 'returned', invocation: 1, response })).toEqual([
    'delivery 1 ends: #1 #2 acknowledged, #3 handed back',
  ]);
});

test("no field of the handler's own lines is dropped", () => {
  expect(log({ messageId: messages[0].id, message: 'paid', level: 'info', event: 'card', cents: 5 })).toEqual([
    '  #1 paid level="info" event="card" cents=5',
  ]);
  expect(log({ messageId: 'another', message: 'hello' })).toEqual(['  {"messageId":"another","message":"hello"}']);
});

test('a consumer line about no group is worded, and metrics are left out', () => {
  const common = { timestamp: '2030-01-01T00:00:00.000Z', requestId: 'r', level: 'ERROR' };
  expect(log({ ...common, message: 'ending the process', event: 'fence' })).toEqual(['  ending the process']);
  expect(log({ ...common, message: 'an outage began', event: 'outage' })).toEqual(['  an outage began']);
  expect(log({ _aws: {}, Succeeded: 1 })).toEqual([]);
});

test('control characters never reach the terminal', () => {
  expect(narrator.linesFor({ type: 'log', line: '{\x1b[2J' })).toEqual(['  {\\u001b[2J']);
});

test('a crash, the backstop and expiry are told', () => {
  const tell = (event) => narrator.linesFor(event).join('\n');
  expect(tell({ type: 'failed', invocation: 1, error: new Error('gone') })).toContain('delivery 1 fails: Error: gone');
  expect(tell({ type: 'left', departure: 'moved', message: messages[0] })).toMatch(/^#1 .*backstop, after 1 receive$/);
  expect(tell({ type: 'left', departure: 'expired', message: messages[0] })).toBe('#1 expired');
});
