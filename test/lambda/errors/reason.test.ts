import fc from 'fast-check';
import { discardOn } from 'sqs-unjam';
import { namesAnOutage, patternOf, describe as reasonOf } from '../../../lambda/errors/index.js';
import { fail, group, range, story } from '../../support/stories.js';
import { COLLECTED, thrownBy } from './collected.js';

const withFields = (message, fields) => Object.assign(new Error(message), fields);
const causeOf = (error) => patternOf(reasonOf(error));
const ROW_VALUES = /secret|ann@|bob|connection refused|503/i;

describe('four rows of 1.2 KB that break a unique constraint', () => {
  const clients = ['drizzle', 'sequelize', 'knex', 'prisma', 'typeorm', 'kysely', 'pg', 'postgres.js'];

  test.each(clients)('have one cause in %s, with the constraint and code, and no value in the log', async (client) => {
    const acts = Object.fromEntries(
      range(4).map((n) => [`a${n}`, () => fail(thrownBy(client, `a repeated key ${n}`))]),
    );
    const { messages, log } = await story(group('a', 4), acts, { attempts: 1 });
    const reasons = messages.map(({ verdict }) => verdict.error);

    expect([...new Set(reasons.map(patternOf))]).toEqual([expect.stringMatching(/"users_email_key" \(code 23505\)$/)]);
    expect([...reasons, ...log.map(({ error }) => error)].join()).not.toMatch(ROW_VALUES);
  });
});

test("no client's reason repeats a row that the database refused", () => {
  const refused = COLLECTED.filter(({ title }) => /^a (repeated key|broken check|missing value)/.test(title));
  expect(refused.length).toBeGreaterThan(50);
  expect(refused.map(({ error }) => reasonOf(error)).filter((reason) => ROW_VALUES.test(reason))).toEqual([]);
});

test.each([
  [
    "Knex's query with its values",
    new Error("insert into `users` (`email`) values ('a - b') - Duplicate entry 'a - b' for key 'email'"),
    "Error: insert into `users` Duplicate entry for key 'email'",
  ],
  [
    'the middle of a long query',
    new Error(`insert into "users" values ${"('secret'), ".repeat(10_000)} - deadlock detected`),
    'Error: insert into "users" deadlock detected',
  ],
  [
    "Drizzle's parameters, in a wrapper",
    new Error('saving: Failed query: select $1\nparams: secret'),
    'Error: saving: Failed query',
  ],
  [
    "graphql-request's variables",
    thrownBy('graphql-request', 'status 401'),
    'ClientError: Invalid API key provided (status 401)',
  ],
  [
    'the input of JSON.parse',
    new SyntaxError(`Unexpected token 's', "secret" is not valid JSON`),
    'SyntaxError: not valid JSON',
  ],
  [
    'the input of JSON.parse, however long',
    new SyntaxError(`"${'secret'.repeat(999)}" is not valid JSON`),
    'SyntaxError: not valid JSON',
  ],
  ["a `parent` that is the user's data", withFields('no', { parent: { message: 'secret' } }), 'Error: no'],
  [
    'no words that only look like SQL',
    new Error('select a size - none was given'),
    'Error: select a size - none was given',
  ],
])('a reason leaves out %s', (_, error, reason) => {
  expect(reasonOf(error)).toBe(reason);
});

test.each([1, 3, 30])('the innermost error and its code outlast %i long wrappers', (count) => {
  const innermost = withFields('deadlock detected', { code: '40P01' });
  const reason = reasonOf(range(count).reduce((cause) => new RangeError('x'.repeat(5_000), { cause }), innermost));
  expect(reason).toMatch(/^RangeError: x{900,}…; caused by Error: deadlock detected \(code 40P01\)$/);
  expect(reason).toHaveLength(1_000);
});

test.each([
  ['the carrier answered 404', 'the carrier answered 503'],
  ['HTTP 404', 'HTTP 410'],
  ['Failed to create the shipment: 400', 'Failed to create the shipment: 502'],
  ['404 for order 17', '409 for order 17'],
  ['failed with code 1062', 'failed with code 1213'],
  ['ORA-00001: it failed', 'ORA-00060: it failed'],
  ['violates unique constraint "users_pkey"', 'violates unique constraint "orders_pkey"'],
  ["Cannot read properties of undefined (reading 'id')", "Cannot read properties of undefined (reading 'total')"],
])('"%s" and "%s" are two causes', (one, other) => {
  expect(causeOf(new Error(one))).not.toBe(causeOf(new Error(other)));
});

test.each([
  ['status', (status) => withFields(`order ${status} failed`, { status }), [404, 503]],
  ['code', (code) => withFields(`${code} it failed`, { code }), ['P2002', 'P2003']],
  ['inner class', (name) => new Error('a', { cause: withFields('b', { name }) }), ['S3Error', 'Ec2Error']],
])('errors that differ in their %s are two causes', (_, make, values) => {
  expect(new Set(values.map(make).map(causeOf)).size).toBe(2);
});

test.each([
  ['order 404 is empty', 'order 503 is empty'],
  ['Order 404: no lines', 'Order 17: no lines'],
  ['the carrier answered 404 for order 17', 'the carrier answered 404 for order 503'],
  ['no customer "Ann"', `no customer "O'Neill, \\"Bob\\""`],
  ["can't ship to 'Oslo'", "can't ship to 'St John's'"],
  ['coupon code 1234 has expired', 'coupon code SPRING27 has expired'],
])('"%s" and "%s" are one cause', (one, other) => {
  expect(causeOf(new Error(one))).toBe(causeOf(new Error(other)));
});

test("a rule does not look into a library's own links, so no discardOn drops more than it did", async () => {
  class Gone extends Error {}
  const thrown = withFields('no', { parent: new Gone(), detail: new Gone(), errors: [new Gone()] });
  const { of } = await story(group('a', 1), { a1: () => fail(thrown) }, { rules: [discardOn(Gone)] });
  expect(of('a1').verdict.reason).toBe('attempts-exhausted');
});

test('a discardOn does not drop an AggregateError with more members than are read', async () => {
  const gone = new RangeError();
  const thrown = new AggregateError([...Array(5_000).fill(gone), new Error('other')]);
  const { of } = await story(
    group('a', 1),
    { a1: () => fail(thrown) },
    { attempts: 1, rules: [discardOn(RangeError)] },
  );
  expect(of('a1').fate).toBe('dead-lettered');
});

describe('reading is bounded', () => {
  test.each(['cause', 'parent', 'errors'])('when each read of `%s` makes new errors', (field) => {
    let made = 0;
    function endless() {
      made++;
      const error = { name: 'AggregateError', stack: 'at', message: 'x' };
      return Object.defineProperty(error, field, {
        get: () => (field === 'errors' ? [endless(), endless()] : endless()),
      });
    }
    expect([reasonOf(endless()).length <= 1_000, namesAnOutage(endless())]).toEqual([true, false]);
    expect(made).toBeLessThan(1_000);
  });

  test('when a list has four billion places', () => {
    const error = Object.assign(new AggregateError([]), { errors: new Array(2 ** 32 - 1) });
    expect([reasonOf(error), namesAnOutage(error)]).toEqual(['AggregateError [undefined]', false]);
  });

  test('and never throws, whatever the fields hold', () => {
    const key = fc.constantFrom('cause', 'parent', 'errors', 'error', 'message', 'name', 'stack', 'code', 'status');
    const values = [fc.constantFrom('AggregateError', Symbol(), 1n, null, 503), fc.string({ size: 'large' })];
    const isRead = (thrown) => typeof namesAnOutage(thrown) === 'boolean' && /^.{1,1000}$/s.test(reasonOf(thrown));
    fc.assert(fc.property(fc.anything({ key, values, withNullPrototype: true }), isRead), { seed: 1, numRuns: 300 });
  });
});
