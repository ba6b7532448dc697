import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { samples } from '../support/manual.js';
import { eventually } from './support/eventually.js';
import { logOf, runsIn } from './support/logs.js';
import { emptied, send, takeDeadLetters } from './support/orders.js';
import { resultOf } from './support/programs.js';
import { deployed } from './support/stack.js';

// So short a retention period ends a hold within three minutes.
const entry = 'test/localstack/handlers/strict.ts';
const stack = deployed('closed', { entry, batchSize: 5, timeout: 8, visibilityTimeout: 10, retentionPeriod: 180 });
const folder = mkdtempSync(join(tmpdir(), 'unjam-closed-'));
afterAll(() => rmSync(folder, { recursive: true }));

const onStack = (...args: string[]) => resultOf(...args, '--stack', stack.name);
const groupIs = (group: object) =>
  eventually(async () => expect((await onStack('groups')).groups).toMatchObject([group]));

/** Each event's number is its amount. */
async function balances() {
  let balance = 0;
  return runsIn(await logOf(stack)).map(({ number }) => {
    balance += number;
    return balance;
  });
}

test("the runbook's steps take an account from a closed group back to the right balance", async () => {
  const pay = (number: number, fail?: string) => send(stack, [{ group: 'account-7', number, fail }]);
  await pay(100);
  await pay(5, 'not-in-the-schema');
  await pay(-120);
  await groupIs({ state: 'closed', followers: 1 });
  await pay(7);
  await groupIs({ state: 'closed', followers: 2 });
  expect(await balances()).toEqual([100]);

  const mended = join(folder, 'mended.json');
  writeFileSync(mended, '{"number":50}');
  const steps = samples('runbook.md', 'sh').find((block) => block.includes('--body mended.json'));
  for (const step of steps.trim().split('\n')) {
    const words = step.replace('npx unjam ', '').replace('mended.json', mended).split(' ');
    await onStack(...words, ...(words.includes('retry') ? ['--yes'] : []));
  }

  await emptied(stack);
  await eventually(async () => expect(await balances()).toEqual([100, 150, 30, 37]));
  expect([(await onStack('groups')).groups, await takeDeadLetters(stack)]).toEqual([[], []]);
});
