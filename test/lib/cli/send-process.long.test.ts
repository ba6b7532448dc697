import { once } from 'node:events';
import { byGroup, DENIED, numbered, on } from '../producer/support.js';
import { useSpawnedCommand } from './spawned.js';
import { jsonLines } from './support.js';

const { local, setUp } = useSpawnedCommand();

test('a file and standard input are sent in order, and leave nothing behind', async () => {
  const { json, unjam, write, files, arrived, queueUrl, env, cwd } = setUp();
  env.TMPDIR = cwd;
  const messages = numbered(60, 7);
  write('first.json', JSON.stringify(messages.slice(0, 30), null, 2));
  expect(await json('send first.json')).toEqual({ queueUrl, sent: 30, unsent: 0 });
  expect(await unjam('send -', jsonLines(messages.slice(30)))).toMatchObject({ code: 0 });
  expect(byGroup(arrived)).toEqual(byGroup(messages));
  expect(files()).toEqual(['first.json']);
});

test('after Ctrl-C, sending the unsent file completes the job', async () => {
  const { start, unjam, arrived } = setUp();
  const { child, ended } = start('send -', jsonLines(numbered(40, 2)));
  local.server.intercept(
    on('SendMessageBatch', () => {
      if (arrived.length < 10) return undefined;
      child.kill('SIGINT');
      return once(child.stderr, 'data').then(() => DENIED);
    }),
  );
  expect(await ended).toMatchObject({ code: 130, stderr: expect.stringContaining('Left 30 unsent messages') });

  local.server.intercept();
  await unjam('send unsent-1.jsonl');
  expect(byGroup(arrived)).toEqual(byGroup(numbered(40, 2)));
});

describe('a send that is ended outright', () => {
  const messages = numbered(40, 2);

  /** Runs `end` while SQS accepts the call after `count` messages, so that the command never hears the answer. */
  function endAfter(count, arrived, end) {
    local.server.intercept(
      on('SendMessageBatch', async () => {
        if (arrived.length >= count) await end();
      }),
    );
  }

  test('is resumed with no gap and no duplicate, even twice, and until then the original is refused', async () => {
    const { start, unjam, write, files, arrived, queue } = setUp();
    write('orders.jsonl', jsonLines(messages));
    for (const [file, count] of [
      ['orders.jsonl', 10],
      ['unsent-1.jsonl', 20],
    ]) {
      const { child, ended } = start(`send ${file}`);
      endAfter(count, arrived, () => void child.kill('SIGKILL'));
      await ended;
    }
    local.server.intercept();
    const again = await unjam('send orders.jsonl');
    expect([again.code, again.stderr]).toEqual([1, expect.stringContaining('To finish it: unjam send unsent-1.jsonl')]);
    expect([arrived.length, files()]).toEqual([22, ['orders.jsonl', 'unsent-1.jsonl']]);

    expect((await unjam('send unsent-1.jsonl')).stdout).toBe(`Sent 20 messages to ${queue.name}.\n`);
    expect([byGroup(arrived), files()]).toEqual([byGroup(messages), ['orders.jsonl']]);
    await unjam('send orders.jsonl');
    expect(arrived).toHaveLength(80);
  });

  test('by a second Ctrl-C says how to resume', async () => {
    const { start, unjam, arrived } = setUp();
    const { child, ended } = start('send -', jsonLines(messages));
    endAfter(10, arrived, async () => {
      const pressing = setInterval(() => child.kill('SIGINT'), 50);
      await ended.finally(() => clearInterval(pressing));
    });
    expect(await ended).toMatchObject({ code: 130, stderr: expect.stringContaining('unjam send unsent-1.jsonl') });
    local.server.intercept();
    await unjam('send unsent-1.jsonl');
    expect(byGroup(arrived)).toEqual(byGroup(messages));
  });

  test.each([
    ['SIGKILL', ['unsent-1.jsonl.partial']],
    ['SIGINT', []],
  ])('by %s while it copies its input leaves no file that can be sent', async (signal, left) => {
    const { start, unjam, files, arrived } = setUp();
    const { child, ended } = start('send -', null);
    // More than a pipe holds, so the write ends only when the command has copied much of it.
    await new Promise((resolve) =>
      child.stdin.write(jsonLines([{ groupId: 'a', body: 'x'.repeat(9999) }]).repeat(200), resolve),
    );
    child.kill(signal);
    await ended;
    expect(files()).toEqual(left);
    for (const file of left) expect((await unjam(`send ${file}`)).stderr).toContain('was cut short');
    expect(arrived).toEqual([]);
  });
});

(process.platform === 'linux' ? describe : describe.skip)('with no room', () => {
  test('for its output, send still succeeds and says what it sent, but a report fails', async () => {
    const { inShell, queue } = setUp();
    const full = 'Cannot use standard output: no space left on device.\n';
    expect(await inShell('unjam send > /dev/full')).toMatchObject({
      code: 0,
      stderr: `${full}Sent 10 messages to ${queue.name}.\n`,
    });
    expect(await inShell('unjam status > /dev/full')).toMatchObject({ code: 1, stderr: full });
  });

  test('for its copy, it names the path and sends nothing', async () => {
    const { inShell, write, files, arrived } = setUp();
    write('orders.jsonl', jsonLines(numbered(100, 2)));
    const { code, stderr } = await inShell('ulimit -f 2; unjam send orders.jsonl');
    expect(stderr).toMatch(/^error: Cannot use unsent-1.jsonl.partial: file too large.*\nNothing was sent.\n$/);
    expect([code, arrived, files()]).toEqual([1, [], ['orders.jsonl']]);
  });
});
test('a queue that does not answer is explained', async () => {
  const { unjam, env } = setUp();
  env.AWS_MAX_ATTEMPTS = '1';
  local.server.intercept(() => ({ type: 'lose-reply' }));
  expect((await unjam('send')).stderr).toMatch(/^error: Got no answer: socket hang up.*\n$/);
});
