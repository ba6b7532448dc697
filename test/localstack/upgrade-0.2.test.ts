import { eventually } from './support/eventually.js';
import { logOf, runsIn } from './support/logs.js';
import { outcomeOf, send } from './support/orders.js';
import { resultOf } from './support/programs.js';
import { deployedBy } from './support/release.js';
import { setMapping } from './support/stack.js';

const VERSION_0_2_0 = '38a91a6';
const { stack, upgradeInPlace } = deployedBy(VERSION_0_2_0, 'test/localstack/handlers/troubled.ts');

const onStack = (...args: string[]) => resultOf(...args, '--stack', stack.name);
const ranSoFar = async () => runsIn(await logOf(stack)).map(({ number }) => number);
const hasLogged = (text: string) => eventually(async () => expect((await logOf(stack)).join()).toContain(text));

test('a stack of 0.2.0 is updated in place, and keeps its dead letter, its held message and its spared one', async () => {
  // The hold comes last, since on LocalStack its hour in flight prolongs every wait that begins after it.
  const ids = await send(stack, [
    { number: 1, group: 'spared', fail: 'hopeless' },
    { number: 2, group: 'spared', fail: 'outage' },
    { number: 3, group: 'spared' },
  ]);
  await hasLogged('failed in an outage');
  const held = [
    { number: 4, group: 'held', fail: 'gap' },
    { number: 5, group: 'held' },
  ];
  ids.push(...(await send(stack, held)));
  await hasLogged('the order before 4 is missing');
  // A spared message waits a minute. So its next run belongs to the new release, however long the deploy takes.
  await setMapping(stack.mappingId, 'Disabled');

  await upgradeInPlace();

  expect(await ranSoFar()).toEqual([1, 2, 2, 2, 4]);
  expect((await onStack('dlq', 'list')).deadLetters).toMatchObject([{ groupId: 'spared', reason: 'rule' }]);
  const { groups } = await onStack('groups');
  expect(groups.map(({ groupId, state }) => `${groupId} is ${state}`).sort()).toEqual([
    'held is held',
    'spared is spared',
  ]);
  expect(JSON.parse((await onStack('groups', 'show', 'held')).body)).toEqual({ number: 4, fail: 'gap' });

  // The new release meets the outage once more, on what would be the message's last attempt.
  await setMapping(stack.mappingId, 'Enabled');
  await eventually(async () => expect((await ranSoFar()).slice(5)).toEqual([2]));

  await onStack('groups', 'retry', 'held', '--yes');
  const { ran, deadLetters } = await outcomeOf(stack, ids);
  expect(ran.slice(6).filter((number) => number < 4)).toEqual([2, 3]);
  expect(ran.slice(6).filter((number) => number >= 4)).toEqual([4, 5]);
  expect(deadLetters).toMatchObject([{ number: 1, verdict: { reason: 'rule' } }]);
});
