import { execFileSync } from 'node:child_process';
import { realClock } from '../../../lambda/core/clock.js';
import { VERDICT_ATTRIBUTE } from '../../../lambda/core/verdict.js';
import * as output from '../../../lib/cli/output.js';
import { samples } from '../../support/manual.js';
import { DENIED, on } from '../producer/support.js';
import { useOperating } from './operating.js';

jest.mock('../../../lib/cli/output.js', () => ({
  ...jest.requireActual('../../../lib/cli/output.js'),
  confirm: jest.fn(),
}));

const { local, clock, setUp } = useOperating();
const HOLD = { whenExhausted: 'hold', attempts: 1 };

/** The group `a`, held at its second message. */
async function held(groupId = 'a', body = 'bad') {
  const stage = setUp(HOLD);
  const [, messageId] = stage.send(groupId, '1', body, '3');
  await stage.pass(90);
  return { ...stage, messageId };
}

test('groups lists each state with its error, and no longer a group that has moved on', async () => {
  const { send, pass, json, world } = setUp({ attempts: 2, waitSeconds: 100, whenExhausted: 'hold', outage: false });
  const [messageId] = send('held', 'bad 1');
  await pass(200);
  send('postponed', 'later');
  await pass(1);
  send('retrying', 'bad 2');
  send('healthy', '1');
  await pass(1);

  expect((await json('groups')).groups).toMatchObject([
    { groupId: 'held', messageId, state: 'held', error: 'Error: cannot apply bad 1', attempt: 2, nextRun: null },
    { groupId: 'postponed', state: 'postponed', overdue: false },
    { groupId: 'retrying', state: 'retrying', attempt: 1, attempts: 2, nextRun: expect.stringMatching(/Z$/) },
  ]);
  expect((await json('groups --state held')).groups).toMatchObject([{ groupId: 'held' }]);

  world.mended = true;
  await pass(200);
  expect((await json('groups')).groups).toMatchObject([{ groupId: 'held' }, { groupId: 'postponed' }]);
});

test('groups reads three lists of the index, and nothing of the table', async () => {
  const { json } = await held();
  const calls = [];
  local.server.intercept(({ service, action, input }) => {
    if (service === 'dynamodb') calls.push([action, input.IndexName, JSON.stringify(input).match(/#(\w+)#/)[1]]);
  });

  await json('groups');
  const lists = ['holds', 'instructions', 'waiting'];
  expect(calls.sort()).toEqual(lists.flatMap((list) => Array(8).fill(['Query', 'Listing', list])));
});

test('a group whose messages were purged is not listed', async () => {
  const { json, send, pass, queue } = setUp({ waitSeconds: 3_000 });
  send('a', 'bad');
  await pass(90);
  queue.purge();
  expect((await json('groups')).groups).toEqual([]);
});

test("the manual's walk-through mends a held message in its place", async () => {
  const { unjam, json, write, applied } = await held('account-7');
  expect(await json('groups show account-7')).toMatchObject({ state: 'held', body: 'bad', pending: null });
  jest.mocked(output.confirm).mockResolvedValue(true);
  write('mended.json', '\ufeff2\r\n');

  for (const command of samples('strict-order.md', 'sh')
    .join('')
    .match(/(?<=npx unjam ).*/g)) {
    expect({ command, ...(await unjam(command)) }).toMatchObject({ command, code: 0 });
  }
  expect(applied).toEqual(['account-7 1', 'account-7 2', 'account-7 3']);
});

test("the reference's commands run in turn", async () => {
  const { unjam, write } = await held('account-7');
  write('mended.json', '2');
  const commands = samples('command.md', 'sh')
    .join('')
    .match(/(?<=^unjam )(groups|pause|resume|outage).*/gm);

  expect(commands.length).toBeGreaterThan(5);
  for (const command of commands) expect({ command, ...(await unjam(command)) }).toMatchObject({ command, code: 0 });
});

test('retry --wait fails if the message does', async () => {
  const { unjam } = await held();
  const { code, stdout } = await unjam('groups retry a --yes --wait --json');
  expect([code, JSON.parse(stdout).groups]).toMatchObject([
    1,
    [{ outcome: 'waiting', error: 'Error: cannot apply bad' }],
  ]);
});

test('skip gives one dead letter, and with --id cannot hit the next head when it is run again', async () => {
  const { unjam, json, send, pass, messageId, applied, deadLetterQueue } = await held();
  send('a', 'bad too');
  const command = `groups skip a --id ${messageId} --yes --wait`;

  expect((await json(command)).groups).toMatchObject([{ messageId, action: 'skip', outcome: 'dead-lettered' }]);
  await pass(60);
  expect(await unjam(command)).toMatchObject({ code: 1, stderr: expect.stringContaining(`not ${messageId}`) });

  const verdicts = deadLetterQueue
    .receive(10)
    .map(({ attributes }) => JSON.parse(attributes[VERDICT_ATTRIBUTE].StringValue));
  expect(verdicts).toMatchObject([{ reason: 'skipped', error: 'Error: cannot apply bad' }]);
  expect(applied).toEqual(['a 1', 'a 3']);
});

test('a confirmation is for the message that was shown, even if another leads the group by then', async () => {
  const { unjam, send, pass, deadLetterQueue } = setUp({ attempts: 2, waitSeconds: 50, outage: false });
  const [shown] = send('a', 'bad 1', 'later');
  await pass(1);
  jest.mocked(output.confirm).mockImplementation(() => new Promise((done) => clock.after(100_000, () => done(true))));

  const { stdout, stderr } = await unjam('groups skip a --json');
  await pass(60);
  expect(stderr).toContain(shown);
  expect(JSON.parse(stdout).groups).toMatchObject([{ messageId: shown, result: 'moved-on' }]);
  expect(deadLetterQueue.receive(10).map(({ body }) => body)).toEqual(['bad 1']);
});

test('--all says by state what it will touch, and a refusal or --dry-run changes nothing', async () => {
  const { unjam, json, send, pass } = await held();
  send('b', 'later');
  send('c', 'later');
  await pass(60);
  jest.mocked(output.confirm).mockResolvedValue(false);

  const refused = { code: 1, stderr: expect.stringContaining('3 groups (2 postponed, 1 held)') };
  expect(await unjam('groups skip --all')).toMatchObject(refused);
  expect((await json('groups skip --all --state postponed --dry-run')).groups).toHaveLength(2);
  await pass(60);
  expect((await json('groups')).groups).toHaveLength(3);
});

test('retry --all keeps to its rate', async () => {
  const { json, send, pass, world, applied } = setUp({ ...HOLD, outage: false });
  for (const groupId of 'abcd') send(groupId, 'bad');
  await pass(60);
  world.mended = true;
  const wokenAt = [];
  const wakes = ({ Entries }) => void (Entries[0].VisibilityTimeout === 2 && wokenAt.push(clock.now()));
  local.server.intercept(on('ChangeMessageVisibilityBatch', wakes));

  await json('groups retry --all --rate 0.5 --yes');
  await pass(5);
  expect(wokenAt.map((at) => at - wokenAt[0])).toEqual([0, 2_000, 4_000, 6_000]);
  expect(applied).toHaveLength(4);
});

test('a failed wake is not repeated by the SDK, but after a new read', async () => {
  const { json } = await held();
  const calls = [];
  local.server.intercept(({ action }) => {
    const isFirstWake = action === 'ChangeMessageVisibilityBatch' && !calls.includes(action);
    calls.push(action);
    return isFirstWake ? { type: 'fail' } : undefined;
  });

  await json('groups skip a --yes');
  const first = calls.indexOf('ChangeMessageVisibilityBatch');
  expect(calls.slice(first + 1, first + 4)).toEqual([
    'GetQueueAttributes',
    'BatchGetItem',
    'ChangeMessageVisibilityBatch',
  ]);
});

test("a wake waits for the invocation's end by AWS's clock, however wrong the operator's is", async () => {
  const { unjam, send, pass } = setUp(HOLD);
  send('a', 'bad');
  await pass(1);
  const start = clock.now();
  let wokenAt = 0;
  jest.spyOn(realClock, 'now').mockImplementation(() => clock.now() + (wokenAt ? 0 : 120_000));
  local.server.intercept(
    on('ChangeMessageVisibilityBatch', () => {
      wokenAt ||= clock.now();
    }),
  );

  await unjam('groups skip a --yes');
  expect(wokenAt - start).toBeGreaterThanOrEqual(28_000);
});

test("users' text cannot act on the terminal, and a printed command survives the shell", async () => {
  const groupId = "-$(x);'`y`";
  const { unjam } = await held(groupId, 'bad \u009b2J\nline');

  const { stdout } = await unjam(['groups', 'show', '--', groupId]);
  expect(stdout + (await unjam('groups')).stdout + (await unjam('status')).stdout).not.toMatch(/\u009b|^line/m);
  const printed = stdout.trimEnd().split('\n').at(-1);
  const words = execFileSync('sh', ['-c', `unjam() { printf '%s\\n' "$@"; }; ${printed}`], { encoding: 'utf8' });
  const dryRun = await unjam(words.trimEnd().split('\n').toSpliced(2, 0, '--dry-run', '--json'));
  expect(JSON.parse(dryRun.stdout).groups).toMatchObject([{ groupId }]);
});

describe('the error names the cure', () => {
  test.each([
    ['groups show nobody', /No group nobody waits.*unjam groups/s],
    ['groups retry nobody --yes', /No group nobody waits.*unjam groups/s],
    ['groups --ledger-table old', /no index "Listing".*Deploy/],
    ['groups --ledger-table absent', /no table absent.*--ledger-table/],
    ['groups skip', /Name one group.*--all/],
    ['groups skip a --all', /not both/],
    ['groups retry a --body absent.json', /absent\.json/],
  ])('of %s', async (command, cure) => {
    expect(await setUp().unjam(command)).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(cure) });
  });

  test.each(['Query', 'PutItem', 'ChangeMessageVisibilityBatch'])('when %s is denied', async (action) => {
    const { unjam } = await held();
    local.server.intercept(on(action, () => DENIED));

    const { code, stdout, stderr } = await unjam('groups retry a --yes');
    expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/denied.*grantOperate/s)]);
  });
});
