import { realClock } from '../../../lambda/core/clock.js';
import { moveDeadLetters } from '../../../lib/dead-letters/move.js';
import { readQueues } from '../../../lib/dead-letters/queues.js';
import { SqsService } from '../../../lib/local/server/sqs-service.js';
import { byGroup, numbered } from '../producer/support.js';

// What takes minutes is tested here, on fake timers, with the queue model behind a client that makes no request.
beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function setUp(messages) {
  const service = new SqsService('http://127.0.0.1', realClock);
  const deadLetterQueue = service.createQueue('dead.fifo');
  const queue = service.createQueue('orders.fifo', { redrive: { deadLetterQueue, maxReceiveCount: 9 } });
  const add = (message) => deadLetterQueue.send({ ...message, deduplicationId: message.body });
  messages.forEach(add);
  const context = { signal: new AbortController().signal, refused: [] };
  const sqs = {
    send: ({ constructor: { name }, input }) => service.handle(name.replace('Command', ''), input, context),
  };
  const stored = [];

  async function run({ storeMs = 0, ...options } = {}) {
    async function store(letters) {
      await new Promise((resolve) => setTimeout(resolve, storeMs));
      stored.push(...letters);
      return letters;
    }
    const queues = await readQueues(sqs, service.urlOf(queue));
    const quiet = { signal: context.signal, onProgress() {}, onWait() {} };
    const moving = moveDeadLetters(queues, { accepts: () => true, store }, { ...quiet, ...options });
    await jest.advanceTimersByTimeAsync(900_000);
    return moving;
  }
  return { deadLetterQueue, add, stored, run };
}

test('letters stay leased through a slow run, and so do those of other groups', async () => {
  const { deadLetterQueue, stored, run } = setUp(numbered(40, 2));
  expect(await run({ group: 'g1', storeMs: 200_000 })).toMatchObject({ moved: 20, cause: undefined });
  expect(byGroup(stored)).toEqual({ g1: byGroup(numbered(40, 2)).g1 });
  expect(deadLetterQueue.receive(1)).toMatchObject([{ body: '0', receiveCount: 2 }]);
});

test('a run waits out the longest lease of a killed one', async () => {
  const { deadLetterQueue, stored, run } = setUp(numbered(30, 2));
  deadLetterQueue.receive(10, 120);
  await run();
  expect(byGroup(stored)).toEqual(byGroup(numbered(30, 2)));
});

test('a run does not wait for ever on another reader', async () => {
  const { deadLetterQueue, run } = setUp(numbered(30, 2));
  deadLetterQueue.receive(10, 3600);
  const cause = { message: expect.stringContaining('Something else keeps 10 dead letters in flight') };
  expect(await run()).toMatchObject({ moved: 15, cause });
});

test('a run ends although new dead letters never stop arriving', async () => {
  const { add, run } = setUp(numbered(5, 5));
  let count = 0;
  const arrive = () => add({ groupId: `new${++count}`, body: `new${count}` });
  setTimeout(() => setInterval(arrive, 400), 1000);
  const { moved, groupsLeft } = await run({ storeMs: 1500 });
  expect(moved).toBe(5);
  expect(groupsLeft.newer).toBeLessThan(30);
});
