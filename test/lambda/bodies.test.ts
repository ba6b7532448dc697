import fc from 'fast-check';
import { InvalidBody, parseJson } from 'sqs-unjam';
import { sleep } from 'sqs-unjam/testing';
import * as v from 'valibot';
import { z } from 'zod';
import { fail, story } from '../support/stories.js';

const ID = '1234567890123456789';

/** One message's fate, and the data of each run that reached the function. */
async function receive(body, options) {
  const data = [];
  const simulation = await story([{ groupId: 'a', body }], { any: (_, __, one) => data.push(one.data) }, options);
  return { ...simulation.of(body), data, log: simulation.log };
}

describe('an integer that a number cannot hold', () => {
  test.each([
    ['z.bigint()', z.bigint(), BigInt(ID)],
    ['z.coerce.bigint()', z.coerce.bigint(), BigInt(ID)],
    ['z.coerce.string()', z.coerce.string(), ID],
  ])('reaches %s with every digit', async (_, id, expected) => {
    const { data } = await receive(`{"id":${ID}}`, { schema: z.object({ id }) });
    expect(data.map((one) => one.id === expected)).toEqual([true]);
  });

  test.each([
    ['Zod', z.object({ lines: z.array(z.object({ id: z.number() })) })],
    ['Valibot', v.object({ lines: v.array(v.object({ id: v.number() })) })],
  ])('is invalid where %s wants a number, and the verdict has the field and the fix', async (_, schema) => {
    const { data, verdict, log } = await receive(`{"lines":[{"id":1},{"id":${ID}}]}`, { schema });

    expect({ data, reason: verdict.reason }).toEqual({ data: [], reason: 'invalid-body' });
    expect(verdict.error).toMatch(/integer at lines\.1\.id .* parse: JSON\.parse/);
    expect(JSON.stringify(log)).not.toContain(ID);
  });

  test('is rounded under parse: JSON.parse', async () => {
    const { data } = await receive(`{"id":${ID}}`, { schema: z.object({ id: z.number() }), parse: JSON.parse });
    expect(data).toEqual([{ id: Number(ID) }]);
  });

  test.each([
    ['9007199254740991', 'number', '9007199254740991'],
    ['9007199254740993', 'bigint', '9007199254740993'],
    ['-9007199254740993', 'bigint', '-9007199254740993'],
    [`${ID}.00`, 'bigint', ID],
    [`"${ID}"`, 'string', ID],
    ['1e21', 'number', '1e+21'],
    [`${ID}.05`, 'number', '1234567890123456800'],
    [`${ID}e-18`, 'number', '1.2345678901234567'],
    ['0.30000000000000004', 'number', '0.30000000000000004'],
  ])('%s is a %s wherever it stands', (literal, type, digits) => {
    const found = [
      parseJson(literal),
      parseJson(`[${literal}]`)[0],
      parseJson(`[0,${literal}]`)[1],
      parseJson(`{"a":${literal}}`).a,
      parseJson(`{"a":1,"a":\r\n\t${literal}}`).a,
    ];
    expect(found.map((value) => [typeof value, String(value)])).toEqual(found.map(() => [type, digits]));
  });

  test('changes nothing else in its body', () => {
    const inexact = (_, value) => (typeof value === 'bigint' ? Number(value) : value);
    const agrees = (json) => {
      const text = `{"__proto__":{"admin":true},"rest":${json},"id":${ID}}`;
      expect(JSON.stringify(parseJson(text), inexact)).toBe(JSON.stringify(JSON.parse(text)));
    };
    fc.assert(fc.property(fc.json({ stringUnit: 'binary' }), agrees), { seed: 1, numRuns: 200 });
  });

  test.each([
    ['digits', `[${ID}]`],
    ['a quote', `", ${ID}`],
    ['a backslash at its end', `${ID} \\`],
    ['a mebibyte of escapes', '"'.repeat(500_000)],
  ])('leaves alone a text with %s, as a key and as a value', (_, text) => {
    const json = `{"before":-1.5e-3,${JSON.stringify(text)}:${JSON.stringify(text)},"id":${ID}}`;
    const { before, id, ...rest } = parseJson(json);
    expect([before, id === BigInt(ID), rest]).toEqual([-0.0015, true, { [text]: text }]);
  });

  test('is exact at any depth, and under the key __proto__', () => {
    const depth = 100_000;
    let value = parseJson(`${'['.repeat(depth)}{"__proto__":${ID}}${']'.repeat(depth)}`);
    while (Array.isArray(value)) [value] = value;
    expect(Object.entries(value).map(([key, id]) => [key, String(id)])).toEqual([['__proto__', ID]]);
  });

  test('does not make a malformed number pass', () => {
    for (const number of ['01', '1.', '1e', '1-2', '--1']) {
      expect(() => parseJson(`[${ID},${number}]`)).toThrow(InvalidBody);
    }
  });
});

describe('parse', () => {
  test('may be async, and gives the schema its value', async () => {
    const parse = (body) => sleep(1).then(() => body.split(','));
    const { data } = await receive('1,2', { parse, schema: z.array(z.coerce.number()) });
    expect(data).toEqual([[1, 2]]);
  });

  test('gives the function its value where there is no schema', async () => {
    expect((await receive('1,2', { parse: (body) => body.split(',') })).data).toEqual([['1', '2']]);
  });

  test.each([
    ['JSON.parse', 'invalid-body', 1, JSON.parse],
    ['parseJson in an async function', 'invalid-body', 1, async (body) => parseJson(body)],
    ['InvalidBody', 'invalid-body', 1, () => fail(new InvalidBody('it is not CSV'))],
    ["reading a service's reply", 'attempts-exhausted', 2, async () => new Response('<html>').json()],
    ['a bug', 'attempts-exhausted', 2, (body) => body.missing.field],
  ])('that fails by %s ends as %s, at attempt %i', async (_, reason, attempts, parse) => {
    const { data, verdict } = await receive('not json', { parse, attempts: 2 });
    expect({ data, verdict }).toMatchObject({ data: [], verdict: { reason, attempts } });
  });

  test('is aborted when the time is up, and tried again', async () => {
    const seconds = [600, 1];
    const parse = (body, { signal }) => sleep(seconds.shift(), signal).then(() => body);
    const { data, log } = await receive('slow', { parse, messageTimeoutSeconds: 5 });
    expect({ data, events: log.map(({ event }) => event) }).toEqual({ data: ['slow'], events: ['retry'] });
  });

  test('is not called again for a hook', async () => {
    const [parse, onDeadLetter] = [jest.fn(async () => 'fetched'), jest.fn()];
    await story([{ groupId: 'a', body: 'key' }], { any: () => fail() }, { parse, onDeadLetter, attempts: 1 });

    expect(parse).toHaveBeenCalledTimes(1);
    expect(onDeadLetter.mock.calls.map(([{ data }]) => data)).toEqual(['fetched']);
  });
});

describe('a union that fails names the nearest field', () => {
  const paid = z.object({ type: z.literal('paid'), total: z.number() });
  const refunded = z.object({ type: z.literal('refunded'), why: z.string() });
  const event = z.union([z.string(), refunded, paid]);

  test.each([
    [{ type: 'paid', total: 'x' }, 'total', event],
    [{ type: 'refunded' }, 'why', event],
    [{ type: 'lost', total: 1 }, 'type', event],
    [{ events: [{ type: 'paid' }] }, 'events.0.total', z.object({ events: z.array(z.union([z.null(), event])) })],
    [{ type: 'paid' }, 'total', z.discriminatedUnion('type', [refunded, paid])],
    [{ to: { total: 'x' } }, 'to.total', v.object({ to: v.union([v.string(), v.object({ total: v.number() })]) })],
    [5, 'its top level', event],
  ])('%j at %s', async (value, place, schema) => {
    const { verdict } = await receive(JSON.stringify(value), { schema });
    expect(verdict.error).toContain(`the schema at ${place}: `);
  });
});
