import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sqs } from './support/clients.js';
import { eventually } from './support/eventually.js';
import { runsIn } from './support/logs.js';
import { finalLog } from './support/orders.js';
import { resultOf, unjam } from './support/programs.js';
import { deployed } from './support/stack.js';

// One operator's story, in order. Each command is a process of its own.
const stack = deployed('commands', {});
const folder = mkdtempSync(join(tmpdir(), 'unjam-commands-'));
afterAll(() => rmSync(folder, { recursive: true }));

const onStack = (...args: string[]) => resultOf(...args, '--stack', stack.name);

let seen = 0;

/** Once the queue is empty, the number of the order in each run since the last call. */
async function newRuns() {
  const runs = runsIn(await finalLog(stack)).filter(({ number }) => number > 0);
  const numbers = runs.slice(seen).map(({ number }) => number);
  seen = runs.length;
  return numbers;
}

const statusBecomes = (counts: object) => eventually(async () => expect(await onStack('status')).toMatchObject(counts));

test('send delivers its test messages in order, and status counts the poison', async () => {
  expect(await onStack('send', '--poison', '5')).toMatchObject({ sent: 10, unsent: 0 });

  expect(await newRuns()).toEqual([1, 2, 3, 4, 5, 5, 5, 6, 7, 8, 9, 10]);
  await statusBecomes({ waiting: 0, inFlight: 0, deadLettered: 1 });
});

test('dlq list says why it failed, given only the URL of the queue', async () => {
  const { code, stdout } = await unjam('dlq', 'list', '--queue-url', stack.queueUrl);

  expect(code).toBe(0);
  expect(stdout).toMatch(/group-1 +attempts-exhausted +3 attempts/);
  expect(stdout).toContain('Error: order 5 asked to fail');
});

test('find shows it by a word of its body', async () => {
  expect(await onStack('find', 'ALWAYS')).toMatchObject({
    matches: [{ matched: 'body', letter: { groupId: 'group-1' } }],
  });
});

test('dlq redrive gives it fresh attempts', async () => {
  expect(await onStack('dlq', 'redrive', '--yes', '--note', 'once more')).toMatchObject({ redriven: 1 });

  expect(await newRuns()).toEqual([5, 5, 5]);
});

test('dlq drain moves it to a file, and once it is mended there, send delivers it', async () => {
  const file = join(folder, 'dead.jsonl');
  expect(await onStack('dlq', 'drain', file)).toMatchObject({ drained: 1 });
  writeFileSync(file, readFileSync(file, 'utf8').replace('always', 'never'));

  expect(await onStack('send', file)).toMatchObject({ sent: 1 });

  expect(await newRuns()).toEqual([5]);
  await statusBecomes({ waiting: 0, inFlight: 0, deadLettered: 0 });
});

test('history has the redrive and the drain, under the name that STS gives', async () => {
  const by = expect.stringMatching(/^arn:aws:/);
  expect((await onStack('history')).entries).toMatchObject([
    { action: 'drain', by, ending: 'done', count: 1 },
    { action: 'redrive', by, ending: 'done', count: 1, note: 'once more' },
  ]);
});

test('doctor finds nothing in the stack as deployed, and fails once the queue has drifted', async () => {
  expect(await onStack('doctor')).toMatchObject({ functions: [stack.functionName], findings: [], unchecked: [] });

  await sqs.setQueueAttributes({ QueueUrl: stack.queueUrl, Attributes: { VisibilityTimeout: '10' } });

  await eventually(async () => {
    const { code, stdout } = await unjam('doctor', '--stack', stack.name);
    expect(stdout).toContain('error: visibility-under-timeout');
    expect(code).toBe(1);
  });
});

test('a stack that does not exist is explained without a stack trace', async () => {
  const { code, stderr } = await unjam('status', '--stack', `${stack.name}-missing`);

  expect(code).toBe(1);
  expect(stderr).toContain(`${stack.name}-missing`);
  expect(stderr).not.toMatch(/^\s+at /m);
});
