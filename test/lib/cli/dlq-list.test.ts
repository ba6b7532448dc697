import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { dynamoTable } from '../../../lambda/aws/table.js';
import { NO_HISTORY } from '../../../lambda/core/history.js';
import { withVerdict } from '../../../lambda/core/verdict.js';
import { byGroup, DENIED, numbered, on } from '../producer/support.js';
import { useCommandInProcess } from './in-process.js';
import { moveBySqs, VERDICT } from './support.js';

const { local, setUp } = useCommandInProcess();
const record = (id, history) =>
  dynamoTable('ledger', new DynamoDBClient({ endpoint: local.server.endpoint })).write({
    id,
    version: 1,
    json: JSON.stringify({ ...NO_HISTORY, version: 1, ...history }),
  });
beforeAll(() => local.server.createLedger('ledger'));

test('status counts what waits, is in flight and is dead-lettered', async () => {
  const { json, unjam, queue, deadLetterQueue, deadLetter } = setUp();
  for (const message of numbered(5, 5)) queue.send({ ...message, deduplicationId: message.body });
  queue.receive(2, 600);
  deadLetter(numbered(4, 4));
  deadLetterQueue.receive(1, 600);
  expect(await json('status')).toMatchObject({ waiting: 3, inFlight: 2, deadLettered: 4 });
  expect((await unjam('status')).stdout).toMatch(/WAITING +IN FLIGHT +DEAD-LETTERED\n\S+ +3 +2 +4\n/);
});

test('a listing shows why each failed, and leaves the queue as it found it', async () => {
  const { unjam, deadLetter, deadLetterQueue } = setUp();
  const [id] = deadLetter([{ groupId: 'a', body: 'x'.repeat(200) }]);
  expect((await unjam('dlq list')).stdout.split('\n')).toEqual([
    'a  attempts-exhausted  3 attempts  2026-12-01T10:00:00Z',
    '  error  Error: no stock',
    `  body   ${'x'.repeat(110)}…`,
    '',
    `Found 1 dead letter in ${deadLetterQueue.name}.`,
    '',
  ]);
  expect((await unjam('dlq list --full')).stdout).toMatch(new RegExp(`id +${id}\n.*\n +body +x{200}\n`));
  expect(deadLetterQueue.counts()).toEqual({ visible: 1, inFlight: 0 });
});

test('no control character reaches the terminal, in text or in JSON', async () => {
  const { unjam, deadLetter } = setUp();
  const body = 'a\u009b2J\r\n\u202eb';
  deadLetter([{ groupId: 'a', body }], { ...VERDICT, error: '\u001b]0;title\u0007' });
  const [text, json] = [await unjam('dlq list --full'), await unjam('dlq list --json')];
  expect(text.stdout).toContain('error  \\u001b]0;title\\u0007\n  body   a\\u009b2J\\r\\n\\u202eb\n');
  expect(json.stdout).toMatch(/^[ -~]+\n$/);
  expect(JSON.parse(json.stdout).deadLetters[0].body).toBe(body);
});

test('groups of up to ten are shown whole, though they straddle a receive', async () => {
  const { json, deadLetter } = setUp();
  deadLetter(numbered(28, 4));
  const { deadLetters, partial } = await json('dlq list');
  expect([byGroup(deadLetters), partial]).toEqual([byGroup(numbered(28, 4)), false]);
  expect((await json('dlq list --group g1')).deadLetters).toHaveLength(7);
});

test('a partial view says so, and why', async () => {
  const { unjam, deadLetter, deadLetterQueue } = setUp();
  deadLetter([...numbered(30, 2), { groupId: 'last', body: 'x' }]);
  expect((await unjam('dlq list')).stdout).toMatch(/Found 21 .* about 31\.\n.*partial: .* first ten of a group/);
  expect((await unjam('dlq list --max 3')).stdout).toMatch(/Found 3 .*\n.*partial: it stops at 3/);
  expect((await unjam('dlq list --group g1')).stdout).toMatch(/Found 10 dead letters of group g1.*\n.*partial/);
  expect((await unjam('dlq list --group last')).stdout).toMatch(/Found 1 dead letter of group last in \S+\n$/);
  expect(deadLetterQueue.counts()).toEqual({ visible: 31, inFlight: 0 });
});

test('a reason that did not fit on the letter comes from the ledger, if there is one to read', async () => {
  const { json, unjam, deadLetter } = setUp();
  const ten = Array.from({ length: 10 }, (_, index) => [`a${index}`, { DataType: 'String', StringValue: 'x' }]);
  const [id] = deadLetter([{ groupId: 'a', body: 'x', attributes: Object.fromEntries(ten) }]);
  await record(id, { verdict: VERDICT });

  const script = [{ type: 'reply', output: { UnprocessedKeys: { ledger: { Keys: [{ id: { S: id } }] } } } }];
  local.server.intercept(on('BatchGetItem', () => script.shift()));
  expect((await json('dlq list --ledger-table ledger')).deadLetters).toMatchObject([VERDICT]);
  expect((await unjam('dlq list')).stdout).toMatch(/^a {2}unknown.*pass --stack or --ledger-table/s);

  local.server.intercept(on('BatchGetItem', () => DENIED));
  expect(await unjam('dlq list --ledger-table ledger')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Could not read the ledger'),
  });
});

test('a message that SQS moved is shown as such, whatever verdict it carries from an earlier life', async () => {
  const { json, queue, env } = setUp();
  await record(moveBySqs(queue, { groupId: 'a', body: 'x', attributes: withVerdict('x', {}, VERDICT) }), {
    attempts: 1,
  });
  env.UNJAM_LEDGER_TABLE = 'ledger';
  expect((await json('dlq list')).deadLetters).toMatchObject([{ reason: 'moved-by-sqs', error: null, attempts: 1 }]);
});

test('a failure midway still releases what was held', async () => {
  const { unjam, deadLetter, deadLetterQueue } = setUp();
  deadLetter(numbered(30, 3));
  let receives = 0;
  local.server.intercept(on('ReceiveMessage', () => (++receives > 2 ? DENIED : undefined)));
  expect(await unjam('dlq list')).toMatchObject({ code: 1, stdout: '' });
  expect(deadLetterQueue.counts()).toEqual({ visible: 30, inFlight: 0 });
});

test('a dead-letter queue that would pass its messages on is not looked at', async () => {
  const { unjam, deadLetter, deadLetterQueue } = setUp();
  deadLetterQueue.configure({ redrive: { deadLetterQueue: setUp().deadLetterQueue, maxReceiveCount: 1 } });
  deadLetter(numbered(1, 1));
  expect((await unjam('dlq list')).stderr).toContain('has a redrive policy of its own');
  expect(deadLetterQueue.receive(1)).toMatchObject([{ receiveCount: 1 }]);
});
