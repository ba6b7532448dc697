import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { pause } from '../../../../lambda/core/clock.js';
import { LineFile } from '../../../../lib/message-file/line-file.js';
import { drain } from '../../../../lib/operator/dead-letters/drain.js';
import { moveDeadLetters } from '../../../../lib/operator/dead-letters/move.js';
import { redrive } from '../../../../lib/operator/dead-letters/redrive.js';
import { QUIET, setUp } from './support.js';

const numRuns = Number(process.env.KILL_RUNS ?? 30);
const seed = Number(process.env.PROPERTY_SEED ?? 1);
const folder = mkdtempSync(join(tmpdir(), 'unjam-kills-'));
afterAll(() => rmSync(folder, { recursive: true }));

const mostly = fc.integer({ min: 0, max: 7 }).map((number) => number < 7);
const letters = fc.record({
  groupId: fc.constantFrom('a', 'a', 'a', 'b', 'c'),
  reason: fc.constantFrom('rule', 'crashed'),
  isOurs: mostly,
  hasRoom: mostly,
});
const filters = fc.constantFrom({}, { reason: 'rule' }, { reason: 'crashed' }, { group: ['a'] }, { group: ['b', 'c'] });
const scenarios = fc.record({
  chance: fc.integer(),
  isShared: fc.boolean(),
  present: fc.array(letters, { minLength: 1, maxLength: 70, size: 'max' }),
  arriving: fc.array(fc.tuple(fc.nat(6000), letters), { maxLength: 8 }),
  filter: filters,
  rate: fc.constantFrom(undefined, undefined, 3),
  /** Each call counts twice: the kill comes before or after it takes effect. */
  killAt: fc.integer({ min: 5, max: 90 }),
  againAfterMs: fc.constantFrom(0, 3000, 60_000),
  /** Another operator's redrive. */
  second: fc.option(fc.record({ filter: filters, afterMs: fc.nat(4000) }), { nil: undefined, freq: 3 }),
});

const selects = ({ reason, group }, letter) =>
  letter.isOurs && (!reason || letter.reason === reason) && (!group || group.includes(letter.groupId));

let files = 0;

async function actOut(command, scenario) {
  const { clock, queue, deadLetterQueue, feeder, arrived, aws, connect, run } = setUp(scenario.chance);
  const other = scenario.isShared && feeder('refunds.fifo');
  const all = [];
  function add(given) {
    const letter = { ...given, isOurs: given.isOurs || !other, body: String(all.length), at: clock.now() };
    all.push({ ...letter, id: aws.deadLetter(letter.isOurs ? queue : other, letter) });
  }
  scenario.present.forEach(add);
  for (const [ms, letter] of scenario.arriving) clock.after(ms, () => add(letter));
  const deleted = new Set();
  deadLetterQueue.observe(({ type, message }) => type === 'deleted' && deleted.add(message.body));

  const drained = [];
  async function perform(check = undefined) {
    const queues = await connect(check);
    const options = { ...QUIET, filter: scenario.filter, rate: scenario.rate };
    if (command === 'redrive') return redrive(queues, options);
    if (command === 'delete') return moveDeadLetters(queues, async (taken) => taken, options);
    const file = Object.assign(new LineFile(join(folder, `${++files}.jsonl`)), { commitName() {} });
    const moved = await drain(queues, file, options).finally(() => file.close());
    const lines = existsSync(file.path) ? readFileSync(file.path, 'utf8').trim().split('\n') : [];
    drained.push(lines.map((line) => JSON.parse(line)));
    return moved;
  }

  // To AWS, a process that was killed is one of whose calls no more arrive, and to which no more replies do.
  let [steps, deletedAtKill] = [0, undefined];
  function kill() {
    if (++steps < scenario.killAt) return;
    deletedAtKill ??= new Set(deleted);
    throw Object.assign(new Error('killed'), { name: 'Killed' });
  }
  async function first() {
    await perform(kill);
    await pause(clock, scenario.againAfterMs);
    return { startedAt: clock.now(), ...(await perform()) };
  }
  async function second({ filter, afterMs }) {
    await pause(clock, afterMs);
    return { startedAt: clock.now(), ...(await redrive(await connect(), { ...QUIET, filter })) };
  }
  const results = await run(() => Promise.all([first(), ...(scenario.second ? [second(scenario.second)] : [])]));
  return { all, deleted, deletedAtKill, arrived, drained, results, listed: aws.listedIds() };
}

function breaches(command, scenario, { all, deleted, deletedAtKill, arrived, drained, results, listed }) {
  const filters = [scenario.filter, ...(scenario.second ? [scenario.second.filter] : [])];
  const found = results.flatMap(({ cause }) => (cause ? `a run failed: ${cause}` : []));
  const copies = [...arrived, ...drained.flat()];

  for (const letter of all) {
    const { body, groupId } = letter;
    const breach = (text) => found.push(`${body} ${text}`);
    const [byFirst, bySecond] = filters.map((filter) => selects(filter, letter));
    const [sent, written] = [arrived, drained.flat()].map((list) => list.filter((it) => it.body === body).length);
    const isMeantToGo = command === 'delete' && byFirst;
    if (deleted.has(body) && sent + written === 0 && !isMeantToGo) breach('is lost');
    if (sent > 0 && !bySecond && !(byFirst && command === 'redrive')) breach('was sent unselected');
    if (written > 0 && !byFirst) breach('was drained unselected');
    if (sent > 1) breach('was sent twice');
    if (sent + written > 1 && (deletedAtKill?.has(body) ?? true)) breach('has two copies, though no kill came between');
    if (deleted.has(body) && listed.includes(letter.id)) breach('is gone but listed');
    if (!byFirst && !bySecond && !listed.includes(letter.id)) breach('was unlisted unselected');
    for (const [place, { startedAt, obstacles }] of results.entries()) {
      const isDue = selects(filters[place], letter) && letter.at < startedAt && !deleted.has(body);
      if (isDue && (obstacles.get(groupId) ?? 'newer') === 'newer') breach('was left without a word');
    }
  }
  if (
    copies.some(({ body, groupId, queue = 'orders.fifo' }) => all[body].groupId !== groupId || queue !== 'orders.fifo')
  ) {
    found.push('a copy has the wrong group or queue');
  }

  // A filter by reason reorders on purpose, but never within one reason.
  const lane = ({ groupId, reason }) => (filters.some((it) => it.reason) ? `${groupId} ${reason}` : groupId);
  const firstCopies = [...new Set(drained.flat().map(({ body }) => body))].map((body) => ({ body }));
  for (const list of [arrived, firstCopies, ...drained]) {
    const latest = {};
    for (const { body } of list) {
      if (latest[lane(all[body])] >= Number(body)) found.push(`${body} is out of order`);
      latest[lane(all[body])] = Number(body);
    }
  }
  return found;
}

test.each(['redrive', 'drain', 'delete'])(
  'a %s that is killed at any call and run again loses, misroutes and reorders nothing',
  async (command) => {
    let killedMidway = 0;
    const property = fc.asyncProperty(scenarios, async (scenario) => {
      const happened = await actOut(command, scenario);
      if (happened.deletedAtKill && happened.results[0].deleted > 0) killedMidway++;
      expect(breaches(command, scenario, happened)).toEqual([]);
    });
    await fc.assert(property, { numRuns, seed, includeErrorInReport: true });
    expect(killedMidway).toBeGreaterThan(numRuns / 4);
  },
  Math.max(numRuns * 1000, 60_000),
);

test('when the ledger cannot be read, a filter by cause does not pass a letter that may match', async () => {
  const { queue, aws, arrived, connect, run } = setUp();
  for (const [body, hasRoom] of [false, true].entries()) {
    aws.deadLetter(queue, { groupId: 'a', reason: 'crashed', body: String(body), hasRoom });
  }
  const { obstacles } = await run(async () => {
    const queues = { ...(await connect()), ledger: undefined };
    return redrive(queues, { ...QUIET, filter: { reason: 'crashed' } });
  });
  expect({ arrived, obstacles }).toEqual({ arrived: [], obstacles: new Map([['a', 'unread']]) });
});
