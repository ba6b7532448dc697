import { byGroup, DENIED, numbered, on } from '../producer/support.js';
import { useCommandInProcess } from './in-process.js';
import { jsonLines } from './support.js';

const { local, setUp } = useCommandInProcess();
const bodiesIn = (file) =>
  file
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).body);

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

test('a bad last line, even in a pipe, sends nothing', async () => {
  const { unjam, arrived, files } = setUp();
  const { code, stderr } = await unjam('send -', `${jsonLines(numbered(3000, 3))}{"groupId":"a"}\n`);
  expect(stderr).toBe('error: standard input, line 3001: body is missing.\nNothing was sent.\n');
  expect([code, arrived, files()]).toEqual([1, [], []]);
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

describe('a message that was saved more than once', () => {
  const saved = (id, Body = id) => ({ MessageId: id, Body, Attributes: { MessageGroupId: 'a' } });
  const drained = (id, body = id) => ({ groupId: 'a', body, deadLetter: { messageId: id } });
  const received = (ReceiptHandle) => ({ Messages: ['m1', 'm2'].map((id) => ({ ...saved(id), ReceiptHandle })) });
  const event = {
    Records: ['m1', 'm2'].map((id) => ({ messageId: id, body: id, attributes: { MessageGroupId: 'a' } })),
  };

  test.each([
    ['three outputs of receive-message', ['r1', 'r2', 'r3'].map(received)],
    ['three events', [event, event, event]],
    ['three drains', ['m1', 'm1', 'm2', 'm1', 'm2', 'm2'].map((id) => drained(id))],
    ['one of each', [received('r1'), event, drained('m1'), drained('m2')]],
  ])('is sent once: %s', async (_, lines) => {
    const { unjam, arrived } = setUp();
    const { code, stderr } = await unjam('send -', jsonLines(lines));
    expect([code, stderr, byGroup(arrived)]).toEqual([0, expect.stringContaining('4 repeats'), { a: ['m1', 'm2'] }]);
  });

  test.each([saved, drained])('is refused if only one copy was mended: %p', async (form) => {
    const { unjam, arrived } = setUp();
    const { stderr } = await unjam('send -', jsonLines([form('m1'), form('m2'), form('m1', 'mended')]));
    expect([stderr, arrived]).toEqual([
      expect.stringContaining('line 3: Its MessageId "m1" is also that of line 1'),
      [],
    ]);
  });

  test('is not confused with another that has the same body', async () => {
    const { unjam, arrived } = setUp();
    await unjam('send -', jsonLines([saved('m1', 'same'), saved('m2', 'same')]));
    expect(byGroup(arrived)).toEqual({ a: ['same', 'same'] });
  });
});

describe('after a failure midway, sending the unsent file completes the job', () => {
  test('when one group stops', async () => {
    const { unjam, write, read, files, arrived } = setUp();
    const logo = { DataType: 'Binary.gif', BinaryValue: 'AP8=' };
    const messages = numbered(9, 3).map((message) => ({ ...message, attributes: { logo } }));
    const refusal = { type: 'fail', status: 400, code: 'InvalidParameterValue' };
    local.server.intercept(
      on('SendMessageBatch', ({ Entries }) => (Entries.some((it) => it.MessageBody === '4') ? refusal : undefined)),
    );
    write('unsent-1.jsonl', 'from an earlier run');

    const { code, stdout, stderr } = await unjam('send -', `\n${jsonLines(messages)}`);
    expect([code, stdout]).toEqual([1, expect.stringContaining('Sent 7 of 9 messages')]);
    expect(stderr).toMatch(
      /Group "g1" stopped at line 2 of unsent-2.jsonl .*\nLeft 2 unsent messages in unsent-2.jsonl/,
    );
    expect(read('unsent-1.jsonl')).toBe('from an earlier run');
    expect(bodiesIn(read('unsent-2.jsonl'))).toEqual([undefined, '4', '7']);

    local.server.intercept();
    await unjam('send unsent-2.jsonl');
    expect(byGroup(arrived)).toEqual(byGroup(messages));
    expect(arrived.at(-1).attributes).toEqual({ logo: { ...logo, BinaryValue: Buffer.of(0, 255) } });
    expect(files()).toEqual(['unsent-1.jsonl']);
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
});

test('when nothing can have arrived, the original may be sent again', async () => {
  const { unjam, arrived } = setUp();
  local.server.intercept(on('SendMessageBatch', () => DENIED));
  await unjam('send -', jsonLines(numbered(3, 1)));
  local.server.intercept();
  await unjam('send -', jsonLines(numbered(3, 1)));
  expect(arrived).toHaveLength(3);
});

test('once part of such a copy has arrived, the original is refused', async () => {
  const { unjam, write, arrived } = setUp();
  write('orders.jsonl', jsonLines(numbered(3, 1)));
  local.server.intercept(on('SendMessageBatch', () => DENIED));
  await unjam('send orders.jsonl');
  local.server.intercept(on('SendMessageBatch', () => (arrived.length < 2 ? undefined : DENIED)));
  await unjam('send unsent-1.jsonl');
  local.server.intercept();
  expect([(await unjam('send orders.jsonl')).code, arrived.length]).toEqual([1, 2]);
});

describe('a drained file', () => {
  const drained = (queue) =>
    numbered(6, 2).map((message, place) => ({
      ...message,
      queue,
      deadLetter: { messageId: `m${place}`, reason: place < 4 ? 'rule' : 'crashed', error: null },
    }));

  test("with another queue's line is refused whole, unless told", async () => {
    const { unjam, write, arrived, queue } = setUp();
    write('dead.jsonl', jsonLines([...drained(queue.name), { groupId: 'a', body: 'x', queue: 'refunds.fifo' }]));
    expect((await unjam('send dead.jsonl')).stderr).toContain('line 7: Its queue is "refunds.fifo"');
    expect(arrived).toEqual([]);
    await unjam('send dead.jsonl --any-queue');
    expect(arrived).toHaveLength(7);
  });

  test('is sent as far as the filters select it, and the rest is left in order for the next send', async () => {
    const { json, unjam, write, read, files, arrived, queue } = setUp();
    const lines = drained(queue.name);
    write('dead.jsonl', jsonLines(lines));
    expect(await json('send dead.jsonl --reason rule --group g1')).toMatchObject({
      sent: 2,
      rest: 4,
      restFile: 'rest-1.jsonl',
    });
    expect(byGroup(arrived)).toEqual({ g1: ['1', '3'] });
    expect(read('rest-1.jsonl')).toBe(jsonLines([0, 2, 4, 5].map((place) => lines[place])));
    expect((await unjam('send rest-1.jsonl --error none')).stderr).toContain('select none of the 4 messages');
    expect(files()).toEqual(['dead.jsonl', 'rest-1.jsonl']);
  });

  test('is sent anew each time, with its trace, even to a queue that deduplicates by content', async () => {
    const { unjam, arrived } = setUp({ contentBasedDeduplication: true });
    const traceHeader = 'Root=1-5759e988-bd862e3fe1be46a994272793;Sampled=1';
    const traces = [];
    local.server.intercept(
      on('SendMessageBatch', ({ Entries }) => void traces.push(Entries[0].MessageSystemAttributes)),
    );
    for (const _ of [1, 2])
      await unjam('send -', jsonLines([{ groupId: 'a', body: 'x', traceHeader, deadLetter: {} }]));
    expect(arrived).toHaveLength(2);
    expect(traces[0]).toEqual({ AWSTraceHeader: { DataType: 'String', StringValue: traceHeader } });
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
  ['send --group a', 'choose lines of a file'],
  ['send --poison 11', 'numbered 1 to 10'],
  ['send --count 1.5', 'Use a whole number'],
  ['send --count \u001b[2J', "argument '\\u001b[2J' is invalid"],
])('"%s" says what is wrong', async (command, problem) => {
  const { unjam, arrived } = setUp();
  expect(await unjam(command)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(problem) });
  expect(arrived).toEqual([]);
});
