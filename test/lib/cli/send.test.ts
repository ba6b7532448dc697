import { once } from 'node:events';
import { byGroup, DENIED, numbered, on } from '../producer/support.js';
import { jsonLines, useCommand } from './support.js';

const { local, setUp } = useCommand();

test('test messages are numbered, dealt to the groups and poisoned, and a second run is not deduplicated', async () => {
  const { unjam, arrived, queue } = setUp({ contentBasedDeduplication: true });
  const ended = await unjam('send --count 4 --groups 2 --poison 3');
  expect(ended).toEqual({ code: 0, stdout: `Sent 4 messages to ${queue.name}.\n`, stderr: '' });
  expect(byGroup(arrived)).toEqual({
    'group-1': ['{"number":1}', '{"number":3,"fail":"always"}'],
    'group-2': ['{"number":2}', '{"number":4}'],
  });
  await unjam('send');
  expect(arrived).toHaveLength(14);
});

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

test('a bad last line, even in a pipe, sends nothing', async () => {
  const { unjam, arrived } = setUp();
  const { code, stderr } = await unjam('send -', `${jsonLines(numbered(3000, 3))}{"groupId":"a"}\n`);
  expect(stderr).toBe('error: standard input, line 3001: body is missing.\nNothing was sent.\n');
  expect([code, arrived]).toEqual([1, []]);
});

describe('a line that SQS would drop as a repeat', () => {
  const ids = numbered(2000, 50).map((message) => ({ ...message, deduplicationId: message.body }));
  const copied = jsonLines([...ids, { groupId: 'other', body: 'edited', deduplicationId: '4' }]);

  test('is refused', async () => {
    const { unjam, arrived } = setUp();
    expect((await unjam('send -', copied)).stderr).toContain('line 2001: Its deduplicationId is also that of line 5');
    expect(arrived).toEqual([]);
  });

  test('is no repeat in another group of a queue that deduplicates by group', async () => {
    const { unjam, arrived } = setUp({ deduplicationScope: 'messageGroup' });
    await unjam('send -', copied);
    expect(arrived).toHaveLength(2001);
  });

  test('is pointed out when the queue asks for that', async () => {
    const { unjam } = setUp({ contentBasedDeduplication: true });
    const { code, stderr } = await unjam('send -', jsonLines([...numbered(2, 1), ...numbered(1, 1)]));
    expect([code, stderr]).toEqual([0, expect.stringContaining('Line 3 has the body of line 1')]);
  });
});

describe('after a failure midway, sending the unsent file completes the job', () => {
  test('when one group stops', async () => {
    const { unjam, write, read, arrived } = setUp();
    const logo = { DataType: 'Binary.gif', BinaryValue: 'AP8=' };
    const messages = numbered(9, 3).map((message) => ({ ...message, attributes: { logo } }));
    const refusal = { type: 'fail', status: 400, code: 'InvalidParameterValue' };
    local.server.intercept(
      on('SendMessageBatch', ({ Entries }) => (Entries.some((it) => it.MessageBody === '4') ? refusal : undefined)),
    );
    write('unsent-1.jsonl', 'from an earlier run');

    const { code, stdout, stderr } = await unjam('send -', `\n${jsonLines(messages)}`);
    expect([code, stdout]).toEqual([1, expect.stringContaining('Sent 7 of 9 messages')]);
    expect(stderr).toMatch(/Group "g1" stopped at line 6 .*\nLeft 2 unsent messages in unsent-2.jsonl/);
    expect(read('unsent-1.jsonl')).toBe('from an earlier run');

    local.server.intercept();
    await unjam('send unsent-2.jsonl');
    expect(byGroup(arrived)).toEqual(byGroup(messages));
    expect(arrived.at(-1).attributes).toEqual({ logo: { ...logo, BinaryValue: Buffer.of(0, 255) } });
  });

  test('when all stop with most of the input unread, and a reply was lost', async () => {
    const { unjam, arrived } = setUp();
    const messages = numbered(400, 20).map(({ groupId, body }) => ({ groupId, body: body.padEnd(60_000) }));
    const script = [undefined, undefined, { type: 'lose-reply' }];
    local.server.intercept(on('SendMessageBatch', () => (script.length > 0 ? script.shift() : DENIED)));
    expect(await unjam('send -', jsonLines(messages))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('denied'),
    });
    expect(arrived).toHaveLength(30);

    local.server.intercept();
    await unjam('send unsent-1.jsonl');
    expect(byGroup(arrived)).toEqual(byGroup(messages));
  });

  test('after Ctrl-C', async () => {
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
});

test('permission to send is enough', async () => {
  const { json } = setUp();
  local.server.intercept(on('GetQueueAttributes', () => DENIED));
  expect(await json('send')).toMatchObject({ sent: 10 });
});

test.each([
  ['send missing.jsonl', 'Cannot use missing.jsonl: no such file or directory.'],
  ['send .', '. is a folder'],
  ['send - --count 3', 'do not go with a file'],
  ['send --poison 11', 'numbered 1 to 10'],
  ['send --count 1.5', 'Use a whole number'],
  ['send --count \u001b[2J', "argument '\\u001b[2J' is invalid"],
])('"%s" says what is wrong', async (command, problem) => {
  const { unjam, arrived } = setUp();
  expect(await unjam(command)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(problem) });
  expect(arrived).toEqual([]);
});
