import { orders, outcomeOf, send } from './support/orders.js';
import { unjam } from './support/programs.js';
import { deployed, setMapping } from './support/stack.js';

const stack = deployed('control', {}, { app: 'test/localstack/textbook-app.ts' });

// The same messages and the same observations as in poison.test.ts, so those tests can see the fault.
test('a textbook handler on a plain queue dead-letters followers that never ran', async () => {
  const ids = await send(stack, orders(10, { 2: 'always' }));
  await setMapping(stack.mappingId, 'Enabled');

  const { ran, deadLetters } = await outcomeOf(stack, ids);
  const [poison, ...followers] = deadLetters.map(({ number }) => number);

  expect(poison).toBe(2);
  expect(ran.filter((number) => number === 2)).toHaveLength(3);
  // How many go with it depends on how the batches were cut.
  expect(followers).toContain(3);
  expect(followers.filter((number) => ran.includes(number))).toEqual([]);
});

test('doctor sees that fault from the settings alone', async () => {
  const { stdout } = await unjam('doctor', '--queue-url', stack.queueUrl, '--json');

  expect(JSON.parse(stdout).findings).toContainEqual(expect.objectContaining({ id: 'followers-exposed' }));
});
