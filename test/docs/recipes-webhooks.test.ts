import { once } from 'node:events';
import { createServer } from 'node:http';
import { elapsedSeconds, simulate } from 'sqs-unjam/testing';
import { thrownBy } from '../lambda/errors/collected.js';
import { group, range } from '../support/stories.js';
import { useSamples } from './use-samples.js';

const HOUR = 3_600;
const DAY = 24 * HOUR;
const { handler } = require(useSamples('recipes.md')('webhooks.ts'));
afterEach(() => jest.restoreAllMocks());

/** Has `answer(tenant)` stand in for every endpoint. It gives a status, an error for fetch to throw, or a reply. */
async function deliver(messages, answer) {
  const delivered = [];
  jest.spyOn(globalThis, 'fetch').mockImplementation(async (url, { body }) => {
    const reply = answer(url.split('/').at(-1));
    if (reply instanceof Error) throw reply;
    if (reply === 200) delivered.push(body);
    return typeof reply === 'number' ? new Response(null, { status: reply }) : reply;
  });
  return { delivered, ...(await simulate(handler, messages)) };
}

test('ten of 30 tenants are down for an hour: the others do not wait, and nothing is dead-lettered', async () => {
  const thrown = ['refused', 'reset', 'silent'].map((fault) => thrownBy('fetch', `${fault} at the start`));
  const faults = [...thrown, ...thrown, 503, 502, 500, 404];
  const faultOf = (tenant) => faults[Number.parseInt(tenant.slice(1), 10) - 1];
  // Each tenant has an event every five minutes, for an hour and a half.
  const events = range(30).flatMap((number) =>
    group(`t${number}-`, 18).map((event, index) => ({ ...event, atSeconds: 300 * index + number })),
  );
  const { delivered, deadLetters, messages } = await deliver(
    events,
    (tenant) => (elapsedSeconds() < HOUR && faultOf(tenant)) || 200,
  );

  expect(deadLetters).toEqual([]);
  const tenantOf = (body) => Number.parseInt(body.slice(1), 10);
  expect(delivered.toSorted((a, b) => tenantOf(a) - tenantOf(b))).toEqual(events.map(({ body }) => body));
  const late = messages.map(({ groupId, endedAtSeconds }, index) => ({
    isDown: faultOf(groupId) !== undefined,
    seconds: endedAtSeconds - Math.max(events[index].atSeconds, faultOf(groupId) ? HOUR : 0),
  }));
  const longest = (wanted) => Math.max(...late.filter(({ isDown }) => isDown === wanted).map(({ seconds }) => seconds));
  expect(longest(false)).toBeLessThan(2);
  expect(longest(true)).toBeLessThan(18 * 60);
});

test.each([
  ['never comes back', () => 503],
  ['asks for a week', () => new Response(null, { status: 429, headers: { 'retry-after': String(7 * DAY) } })],
])('the events of a tenant that %s are dead-lettered when they are a day old', async (_, answer) => {
  const events = group('a', 12).map((event, index) => ({ ...event, atSeconds: index * 600 }));
  const { messages } = await deliver(events, answer);
  const ageInHours = ({ endedAtSeconds }, index) => Math.round((10 * (endedAtSeconds - index * 600)) / HOUR) / 10;
  expect(messages.map((one, index) => [one.verdict?.reason, ageInHours(one, index)])).toEqual(
    events.map(() => ['too-old', 24]),
  );
});

test('over real HTTP, each answer has the effect that the table gives', async () => {
  const replies = {
    seconds: [() => [429, { 'retry-after': '120' }]],
    date: [() => [503, { 'retry-after': new Date(Date.now() + 630_000).toUTCString() }]],
    bare: [() => [429]],
    moved: [() => [301, { location: '/elsewhere' }]],
    rejected: Array(3).fill(() => [422]),
    gone: [() => [410]],
  };
  const server = createServer(({ url }, response) => {
    const [status, headers] = replies[url.slice(1)].shift()?.() ?? [200];
    response.writeHead(status, { ...headers, connection: 'close' }).end('some text');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  jest.replaceProperty(process, 'env', { ...process.env, WEBHOOK_URL: `http://127.0.0.1:${server.address().port}` });
  const events = Object.keys(replies).map((groupId) => ({ groupId, body: '{}' }));
  const { messages } = await simulate(handler, events, { hangAfterMs: 50_000 }).finally(() => server.close());

  const minutes = ({ endedAtSeconds }) => Math.floor(endedAtSeconds / 60);
  expect(messages.map((one) => [one.groupId, one.verdict?.reason ?? one.fate, one.runs, minutes(one)])).toEqual([
    ['seconds', 'succeeded', 2, 2],
    ['date', 'succeeded', 2, 10],
    ['bare', 'succeeded', 2, 1],
    ['moved', 'succeeded', 2, 0],
    ['rejected', 'attempts-exhausted', 3, 0],
    ['gone', 'rule', 1, 0],
  ]);
});
