import { pause } from '../../../../lambda/core/clock.js';
import { moveDeadLetters } from '../../../../lib/operator/dead-letters/move.js';
import { redrive } from '../../../../lib/operator/dead-letters/redrive.js';
import { byGroup, numbered } from '../../producer/support.js';
import { QUIET, setUp } from './support.js';

function withLetters(letters, seed = 1) {
  const world = setUp(seed);
  letters.forEach(world.add);
  const stored = [];
  async function moving({ storeMs = 0, check = undefined, ...options } = {}) {
    async function store(taken) {
      await pause(world.clock, storeMs);
      stored.push(...taken);
      return taken;
    }
    return moveDeadLetters(await world.connect(check), store, { ...QUIET, ...options });
  }
  return { ...world, stored, moving, move: (options = {}) => world.run(() => moving(options)) };
}

test('letters stay leased through a slow run', async () => {
  const { deadLetterQueue, stored, move } = withLetters(numbered(40, 2));
  const receives = [];
  deadLetterQueue.observe(({ type, message }) => type === 'deleted' && receives.push(message.receiveCount));
  expect((await move({ filter: { group: ['g1'] }, storeMs: 200_000 })).cause).toBeUndefined();
  expect(byGroup(stored)).toEqual({ g1: byGroup(numbered(40, 2)).g1 });
  expect(receives).toEqual(Array(20).fill(1));
  expect(deadLetterQueue.counts()).toEqual({ visible: 20, inFlight: 0 });
});

test('a run waits out the longest lease of a killed one', async () => {
  const { deadLetterQueue, stored, move } = withLetters(numbered(30, 2));
  deadLetterQueue.receive(10, 120);
  await move();
  expect(byGroup(stored)).toEqual(byGroup(numbered(30, 2)));
});

test.each([{}, { group: ['g0'] }])(
  'a run with the filter %j does not wait for ever on another reader',
  async (filter) => {
    const { deadLetterQueue, move } = withLetters(numbered(30, 2));
    deadLetterQueue.receive(10, 3600);
    const cause = { message: expect.stringContaining('Something else keeps 10 dead letters in flight') };
    expect(await move({ filter })).toMatchObject({ deleted: 'group' in filter ? 0 : 15, cause });
  },
);

test('a letter that arrives just after the count does not stand in for one that a killed run has in flight', async () => {
  const { add, clock, deadLetterQueue, stored, move } = withLetters(numbered(1, 1));
  deadLetterQueue.receive(1, 15);
  clock.after(500, () => add({ groupId: 'late', body: 'x' }));
  await move();
  expect(byGroup(stored)).toEqual({ g0: ['0'], late: ['x'] });
});

test('a run does not wait for counts that lag behind its own deletes', async () => {
  const { clock, deadLetterQueue, run, moving } = withLetters(numbered(30, 2));
  deadLetterQueue.counts = () => ({ visible: 10, inFlight: 20 });
  expect(await run(() => pause(clock, 2000).then(() => moving()))).toMatchObject({ deleted: 30, complete: true });
  expect(clock.elapsedSeconds).toBeLessThan(10);
});

test('a run ends although new dead letters never stop arriving', async () => {
  const { add, clock, run, moving } = withLetters(numbered(5, 5));
  let [count, cancel] = [0, undefined];
  function arrive() {
    add({ groupId: `new${++count}`, body: `new${count}` });
    cancel = clock.after(400, arrive);
  }
  clock.after(1400, arrive);
  const { deleted, obstacles } = await run(() => moving({ storeMs: 1500 }).finally(() => cancel()));
  expect(deleted).toBe(5);
  expect(obstacles.size).toBeLessThan(30);
});

test('a poll that is falsely empty does not end a run', async () => {
  const { aws, deadLetterQueue, stored, move } = withLetters([...numbered(10, 1), { groupId: 'ours', body: 'x' }]);
  const { send } = aws;
  let longPolls = 0;
  aws.send = async (command) => {
    const { MaxNumberOfMessages, WaitTimeSeconds } = command.input;
    if (WaitTimeSeconds) longPolls++;
    return MaxNumberOfMessages && deadLetterQueue.counts().inFlight > 0 && longPolls < 2 ? {} : send(command);
  };
  await move({ filter: { group: ['ours'] } });
  expect(byGroup(stored)).toEqual({ ours: ['x'] });
});

describe.each([2, 20])('with %d groups of 100', (groups) => {
  test('two operators who each redrive a group both finish within seconds', async () => {
    for (let seed = 1; seed <= 2; seed++) {
      const { clock, arrived, connect, run } = withLetters(numbered(100 * groups, groups), seed);
      const operator = async (group) => redrive(await connect(), { ...QUIET, filter: { group: [group] } });
      const last = `g${groups - 1}`;
      const done = { deleted: 100, complete: true };
      expect(await run(() => Promise.all([operator('g0'), operator(last)]))).toMatchObject([done, done]);
      const all = byGroup(numbered(100 * groups, groups));
      expect(byGroup(arrived)).toEqual({ g0: all.g0, [last]: all[last] });
      expect(clock.elapsedSeconds).toBeLessThan(30);
    }
  });

  test('a slow run for one group does not keep another operator waiting until its end', async () => {
    const { clock, moving, run } = withLetters(numbered(100 * groups, groups));
    const ended = new AbortController();
    const slow = () => moving({ filter: { group: ['g0'] }, rate: 0.5, signal: ended.signal });
    async function quick() {
      await pause(clock, 5000);
      return moving({ filter: { group: ['g1'] } }).finally(() => ended.abort());
    }
    expect((await run(() => Promise.all([slow(), quick()])))[1]).toMatchObject({ deleted: 100, complete: true });
    expect(clock.elapsedSeconds).toBeLessThan(30);
  });
});

test.each([100, 1000])('a group of %d behind as many other letters takes under two calls a letter', async (size) => {
  const others = numbered(size, size / 10);
  const { move } = withLetters([...others, ...others.map(({ body }) => ({ groupId: 'deep', body }))]);
  const calls = new Set();
  const check = (command) => void (command.input.QueueUrl && calls.add(command));
  expect(await move({ filter: { group: ['deep'] }, check })).toMatchObject({ deleted: size });
  expect(calls.size).toBeLessThan(2 * size);
});
