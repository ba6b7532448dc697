import { elapsedSeconds, simulate } from 'sqs-unjam/testing';
import { startServer } from '../../lib/local/server.js';
import { range } from '../support/stories.js';
import { useSamples } from './use-samples.js';

const sample = useSamples('recipes.md');
let server;
let handler;

beforeAll(async () => {
  server = await startServer();
  await server.createLedger('versions');
  jest.replaceProperty(process, 'env', {
    ...process.env,
    AWS_ENDPOINT_URL: server.endpoint,
    VERSIONS_TABLE: 'versions',
  });
  ({ handler } = require(sample('sync.ts')));
});
afterAll(() => server.stop());

const event = (id, version, atSeconds = 0) => ({
  groupId: id,
  body: JSON.stringify({ id, version, email: `${id}${version}@example.com` }),
  atSeconds,
});

/** Has `statusOf(contacts)` stand in for the CRM. */
async function sync(events, statusOf = () => 200) {
  const [calls, crm] = [[], {}];
  jest.spyOn(globalThis, 'fetch').mockImplementation(async (_, { body }) => {
    const contacts = JSON.parse(body);
    const status = statusOf(contacts);
    calls.push({ atSeconds: elapsedSeconds(), contacts });
    if (status === 200) for (const { id, version } of contacts) crm[id] = version;
    return new Response(null, { status });
  });
  return {
    calls,
    crm,
    ...(await simulate(handler, events, { maxRunsPerSecond: 0.45, timeoutSeconds: 180, hangAfterMs: 50_000 })),
  };
}

test('a burst is sent as the latest of each ten, under the quota', async () => {
  const { calls, crm } = await sync(range(400).map((version) => event('ann', version)));
  expect(crm).toEqual({ ann: 400 });
  expect(calls.map(({ contacts }) => contacts.map(({ version }) => version))).toEqual(range(40).map((n) => [10 * n]));
  expect(calls[30].atSeconds - calls[0].atSeconds).toBeGreaterThan(60);
});

test('a dead letter that is sent again does not overwrite a later version', async () => {
  const isRefused = ([{ version }]) => version === 3 && elapsedSeconds() < 600;
  const events = [event('bo', 3), event('bo', 4, 600), event('bo', 3, 900)];
  const { crm, messages } = await sync(events, (contacts) => (isRefused(contacts) ? 422 : 200));
  expect(messages.map(({ fate }) => fate)).toEqual(['dead-lettered', 'succeeded', 'succeeded']);
  expect(crm).toEqual({ bo: 4 });
});

test('a refused version is dead-lettered, and the one that it replaces is not sent', async () => {
  const { crm, messages } = await sync([event('di', 3), event('di', 4)], ([{ version }]) =>
    version === 4 ? 422 : 200,
  );
  expect([crm, messages.map(({ fate }) => fate)]).toEqual([{}, ['succeeded', 'dead-lettered']]);
});

test('a version that was answered with 429 is sent again', async () => {
  const { crm } = await sync([event('cy', 1)], () => (elapsedSeconds() < 30 ? 429 : 200));
  expect(crm).toEqual({ cy: 1 });
});
