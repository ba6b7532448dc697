import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { DynamoDBClient, GetItemCommand } from '@aws-sdk/client-dynamodb';
import axios from 'axios';
import { Client, Pool } from 'pg';
import { MessageTimeout } from 'sqs-unjam';
import { namesAnOutage } from '../../../lambda/errors/index.js';

const HOST = '127.0.0.1';
const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };

/** What `call` throws when it is given the port of `server`. */
async function thrownBy(call, server, { closed = false } = {}) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, HOST), 'listening');
  const { port } = server.address();
  if (closed) await once(server.close(), 'close');
  const outcome = await Promise.allSettled([call(port)]);
  for (const socket of sockets) socket.destroy();
  server.close();
  expect(outcome[0].status).toBe('rejected');
  return outcome[0].reason;
}

const afterRequest = (act) => createServer((socket) => socket.once('data', () => act(socket)));
const answering = (status, type = 'Unlisted') =>
  createHttpServer((_, response) => response.writeHead(status).end(JSON.stringify({ __type: `aws#${type}` })));

/** Each takes a port and a time limit in milliseconds, where 0 is none. */
const HTTP_CLIENTS = {
  async fetch(port, timeout = 0) {
    const response = await fetch(`http://${HOST}:${port}`, timeout ? { signal: AbortSignal.timeout(timeout) } : {});
    if (!response.ok) throw new Error('the call failed', { cause: response });
  },
  axios: (port, timeout = 0) => axios.get(`http://${HOST}:${port}`, { timeout, proxy: false }),
  'the AWS SDK'(port, requestTimeout = 0) {
    const requestHandler = { requestTimeout, throwOnRequestTimeout: true };
    const config = { endpoint: `http://${HOST}:${port}`, region: 'us-east-1', credentials, maxAttempts: 1 };
    return new DynamoDBClient({ ...config, requestHandler }).send(new GetItemCommand({ TableName: 't', Key: {} }));
  },
};
const CLIENTS = {
  ...HTTP_CLIENTS,
  pg: (port, connectionTimeoutMillis = 0) => new Client({ host: HOST, port, connectionTimeoutMillis }).connect(),
  "pg's pool": (port, connectionTimeoutMillis = 0) =>
    new Pool({ host: HOST, port, connectionTimeoutMillis }).query('select 1'),
};

describe.each(Object.entries(CLIENTS))('with %s, it is an outage when a connection', (_, call) => {
  test('is refused', async () => {
    expect(namesAnOutage(await thrownBy(call, createServer(), { closed: true }))).toBe(true);
  });

  test.each([
    ['is reset', (socket) => socket.resetAndDestroy()],
    ['is closed without a reply', (socket) => socket.end()],
  ])('%s', async (_, act) => {
    expect(namesAnOutage(await thrownBy(call, afterRequest(act)))).toBe(true);
  });

  test('stays silent', async () => {
    expect(namesAnOutage(await thrownBy((port) => call(port, 5), createServer()))).toBe(true);
  });
});

describe.each(Object.entries(HTTP_CLIENTS))('with %s, status', (client, call) => {
  test.each([
    ...[429, 502, 503, 504].map((status) => [status, true]),
    ...[400, 403, 404, 409].map((status) => [status, false]),
    [500, client === 'the AWS SDK'],
  ])('%i is an outage: %s', async (status, expected) => {
    expect(namesAnOutage(await thrownBy(call, answering(status)))).toBe(expected);
  });
});

test.each([
  ['ThrottlingException', true],
  ['ProvisionedThroughputExceededException', true],
  ['RequestLimitExceeded', true],
  ['ConditionalCheckFailedException', false],
  ['ValidationException', false],
])("DynamoDB's %s, with status 400, is an outage: %s", async (type, expected) => {
  expect(namesAnOutage(await thrownBy(CLIENTS['the AWS SDK'], answering(400, type)))).toBe(expected);
});

test.each([
  ['57P03', 'the database system is starting up', true],
  ['53300', 'sorry, too many clients already', true],
  ['23505', 'duplicate key value violates unique constraint', false],
  ['57014', 'canceling statement due to statement timeout', false],
])("PostgreSQL's %s (%s) is an outage: %s", async (code, message, expected) => {
  const fields = Buffer.from(`SFATAL\0C${code}\0M${message}\0\0`);
  const errorResponse = Buffer.concat([Buffer.from(['E'.charCodeAt(0), 0, 0, 0, fields.length + 4]), fields]);
  const server = afterRequest((socket) => socket.write(errorResponse));
  const error = await thrownBy(CLIENTS.pg, server);

  expect(error.code).toBe(code);
  expect(namesAnOutage(error)).toBe(expected);
});

const coded = (code) => Object.assign(new Error('it failed'), { code });

test.each([
  ['a temporary DNS failure', coded('EAI_AGAIN'), true],
  ['a cause of a cause', new Error('a', { cause: new Error('b', { cause: coded('ECONNRESET') }) }), true],
  ['a member of an AggregateError', new AggregateError([new Error('a'), coded('ECONNREFUSED')]), true],
  ['a plain object with a status', { statusCode: 502 }, true],
  ['a name that does not exist', coded('ENOTFOUND'), false],
  ['a message that only mentions one', new Error('order 503 has ECONNREFUSED in its note'), false],
  ["the message's own timeout", new MessageTimeout("still running after 27.0 s, at the invocation's deadline"), false],
  ['a bug', new TypeError('order is undefined'), false],
  ['null', null, false],
])('whether %s is an outage', (_, error, expected) => {
  expect(namesAnOutage(error)).toBe(expected);
});
