import { setImmediate } from 'node:timers/promises';
import { Lambda } from '@aws-sdk/client-lambda';
import { startServer } from '../../../lib/local/server.js';
import { toStackSettings } from '../../../lib/model/stack-settings.js';

let server;
let lambda;
let queue;
let UUID;
let delivered;
let now;
const timers = new Set();

const clock = {
  now: () => now,
  after(ms, callback) {
    const timer = { at: now + ms, callback };
    timers.add(timer);
    return () => timers.delete(timer);
  },
};

async function pass(ms) {
  now += ms;
  for (const timer of timers) if (timer.at <= now && timers.delete(timer)) timer.callback();
  await setImmediate();
}

const send = (body) => queue.send({ groupId: body, body, deduplicationId: body });
const state = async () => (await lambda.getEventSourceMapping({ UUID })).State;
const enable = async (Enabled) => (await lambda.updateEventSourceMapping({ UUID, Enabled })).State;

beforeEach(async () => {
  now = 0;
  delivered = [];
  server = await startServer({ clock });
  lambda = new Lambda({ endpoint: server.endpoint, maxAttempts: 1 });
  queue = server.sqs.createQueue('queue.fifo');
  const invoke = async ({ Records }) => void delivered.push(...Records.map(({ body }) => body));
  UUID = server.lambda.createMapping({ queue, invoke, settings: toStackSettings({ batchSize: 3 }) }).id;
});
afterEach(() => server.stop());

test('a mapping is listed for its own queue only', async () => {
  const list = async (EventSourceArn) => (await lambda.listEventSourceMappings({ EventSourceArn })).EventSourceMappings;
  expect(await list(queue.arn)).toMatchObject([{ UUID, State: 'Enabled', BatchSize: 3 }]);
  expect(await list(`${queue.arn}x`)).toEqual([]);
});

test('a mapping delivers until it is Disabled, and not again until it is Enabled', async () => {
  expect([await enable(false), await state()]).toEqual(['Disabling', 'Disabling']);
  send('disabling');
  await pass(0);
  await pass(1_000);
  send('disabled');
  await pass(60_000);
  expect([await state(), await enable(false), await enable(true)]).toEqual(['Disabled', 'Disabled', 'Enabling']);
  expect(delivered).toEqual(['disabling']);

  await pass(1_000);
  expect([await state(), delivered]).toEqual(['Enabled', ['disabling', 'disabled']]);
});

test.each([
  ['ResourceInUseException', () => enable(false).then(() => enable(true))],
  ['ResourceNotFoundException', () => lambda.getEventSourceMapping({ UUID: 'another' })],
  ['ResourceNotFoundException', () => lambda.getFunctionConfiguration({ FunctionName: 'another' })],
  ['InvalidParameterValueException', () => lambda.updateEventSourceMapping({ UUID, BatchSize: 1 })],
])('a call is refused as %s (%#)', async (name, call) => {
  await expect(call()).rejects.toMatchObject({ name });
});
