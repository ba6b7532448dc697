import { eventually } from './support/eventually.js';
import { logOf, runsIn } from './support/logs.js';
import { depth, orders, outcomeOf, send } from './support/orders.js';
import { unjam } from './support/programs.js';
import { deployedBy } from './support/release.js';
import { setMapping } from './support/stack.js';
import { TARGET } from './target.js';

const VERSION_0_1_0 = '6007ca2';
const { stack, upgradeInPlace } = deployedBy(VERSION_0_1_0, 'test/localstack/handlers/patient.ts');

const attemptsSoFar = async (number: number) =>
  runsIn(await logOf(stack)).flatMap((run) => (run.number === number ? run.attempt : []));

test('a stack of 0.1.0 is updated in place, and keeps its dead letter and the count of a message that waits', async () => {
  const ids = await send(stack, orders(4, { 1: 'hopeless', 3: 'always' }));
  await eventually(async () => expect(await attemptsSoFar(3)).toEqual([1]));
  // So that the second attempt belongs to the new release, however long the deploy takes.
  await setMapping(stack.mappingId, 'Disabled');
  expect(await depth(stack.deadLetterQueueUrl)).toBe(1);

  await upgradeInPlace();

  expect(await attemptsSoFar(3)).toEqual([1]);
  const listed = await unjam('dlq', 'list', '--stack', stack.name, '--json');
  expect(JSON.parse(listed.stdout).deadLetters).toMatchObject([{ reason: 'rule', attempts: 1 }]);

  await setMapping(stack.mappingId, 'Enabled');
  const { ran, attemptsOf, deadLetters } = await outcomeOf(stack, ids);
  expect(ran).toEqual([1, 2, 3, 3, 3, 4]);
  expect(attemptsOf(3)).toEqual([1, 2, 3]);
  expect(deadLetters).toMatchObject([
    { number: 1, verdict: { reason: 'rule' } },
    { number: 3, verdict: { reason: 'attempts-exhausted', attempts: 3 } },
  ]);
});

// LocalStack reports an update of a table as done, and does nothing.
const [title, findings] =
  process.env[TARGET] === 'localstack'
    ? ['on LocalStack the update adds no index, and doctor says so', [{ id: 'ledger-index-missing' }]]
    : ['the update adds the index, and doctor finds nothing amiss', []];

test(title, async () => {
  const { stdout } = await unjam('doctor', '--stack', stack.name, '--json');

  expect(JSON.parse(stdout)).toMatchObject({ findings, unchecked: [] });
});
