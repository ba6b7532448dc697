import { createServer } from 'node:http';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { Lambda } from '@aws-sdk/client-lambda';
import { SQS } from '@aws-sdk/client-sqs';
import { STS } from '@aws-sdk/client-sts';
import { close, listen } from '../../../lib/local/server/loopback.js';
import { startServer } from '../../../lib/local/server.js';

const Key = { id: { S: 'a' } };
const OWN_CALLS = {
  'a transaction': (at) =>
    new DynamoDB(at).transactWriteItems({ TransactItems: [{ Put: { TableName: 'orders', Item: Key } }] }),
  'another table': (at) => new DynamoDB(at).getItem({ TableName: 'orders', Key }),
  'another call of SQS': (at) => new SQS(at).listQueues({}),
  'a service that speaks JSON': (at) => new Lambda(at).listFunctions({}),
  'a service that speaks XML': (at) => new CloudFormation(at).listStacks({}),
};

const cleanUps = [];
afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

async function start(options = {}) {
  const server = await startServer(options);
  cleanUps.push(server.stop);
  return { server, at: { endpoint: server.endpoint, maxAttempts: 1 } };
}

async function otherEndpoint() {
  const requests = [];
  const other = createServer((request, response) => {
    requests.push(request.headers['x-amz-target'] ?? request.url);
    response.end(request.headers['content-type']?.includes('form') ? '<Response></Response>' : '{}');
  });
  cleanUps.push(() => close(other));
  return { requests, other, awsEndpoint: new URL(await listen(other)) };
}

test.each(Object.entries(OWN_CALLS))('%s is refused with the way out, which works', async (_, call) => {
  await expect(call((await start()).at)).rejects.toThrow('--aws-endpoint');

  const { requests, awsEndpoint } = await otherEndpoint();
  await call((await start({ awsEndpoint })).at);
  expect(requests).toHaveLength(1);
});

test('calls about the local queue and ledger stay here', async () => {
  const { requests, awsEndpoint } = await otherEndpoint();
  const { server, at } = await start({ awsEndpoint });
  await server.createLedger('ledger');
  const QueueUrl = server.sqs.urlOf(server.sqs.createQueue('queue.fifo'));

  await new SQS(at).purgeQueue({ QueueUrl });
  await new DynamoDB(at).putItem({ TableName: 'ledger', Item: Key });
  const { Responses } = await new DynamoDB(at).batchGetItem({ RequestItems: { ledger: { Keys: [Key] } } });
  expect([Responses, requests]).toEqual([{ ledger: [Key] }, []]);
});

test('an endpoint that is down, or is the local one itself, is named', async () => {
  const { other, awsEndpoint } = await otherEndpoint();
  await close(other);
  const { at } = await start({ awsEndpoint });
  await expect(OWN_CALLS['a transaction'](at)).rejects.toThrow(`${awsEndpoint.origin} failed: connect ECONNREFUSED`);

  awsEndpoint.port = new URL(at.endpoint).port;
  await expect(OWN_CALLS['a transaction'](at)).rejects.toThrow('leads back to unjam dev');
});

test('STS names a local caller', async () => {
  const { at } = await start();
  expect(await new STS(at).getCallerIdentity({})).toMatchObject({ Arn: 'arn:aws:iam::000000000000:user/you' });
});

test('the server can stop in the middle of calls to the ledger', async () => {
  const server = await startServer();
  await server.createLedger('ledger');
  const dynamoDb = new DynamoDB({ endpoint: server.endpoint, maxAttempts: 1 });
  const writes = Array.from({ length: 30 }, () => dynamoDb.putItem({ TableName: 'ledger', Item: Key }));
  const outcomes = Promise.allSettled(writes);
  await writes[0];
  await server.stop();
  expect((await outcomes).map(({ status }) => status)).toContain('rejected');
});
