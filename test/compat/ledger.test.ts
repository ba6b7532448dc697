// The files in 6007ca2/ were written by that release's own code. They are never edited or made again.
import { DynamoDBClient, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { fifoHandler, retryOn } from 'sqs-unjam';
import { toEnvironment } from '../../lambda/core/settings.js';
import { toEvent } from '../../lib/model/sqs-event.js';
import { useServer } from '../lib/producer/support.js';
import { context, SETTINGS } from '../support/lambda.js';
import rows from './6007ca2/ledger-rows.json';

class Busy extends Error {}

const local = useServer();
let client;
beforeAll(async () => {
  process.env.AWS_ENDPOINT_URL = local.server.endpoint;
  await local.server.createLedger('ledger');
  client = new DynamoDBClient();
  jest.spyOn(process.stdout, 'write').mockReturnValue(true);
});
afterAll(() => {
  client.destroy();
  jest.restoreAllMocks();
});

/**
 * Today's handler gets the next receive of the message that `row` describes, behind any that the row vouches for. The
 * options are those under which the rows were written.
 */
async function nextReceive(row, { error, attempts = 3 } = {}) {
  const { queue, deadLetterQueue, queueUrl } = local.createQueue();
  const deadLetterQueueUrl = local.server.sqs.urlOf(deadLetterQueue);
  Object.assign(process.env, toEnvironment({ ...SETTINGS, queueUrl, deadLetterQueueUrl }));
  await client.send(new PutItemCommand({ TableName: 'ledger', Item: row }));

  const { version, vouchesFor = [] } = JSON.parse(row.history.S);
  const ids = [...vouchesFor, row.id.S];
  for (const id of ids) queue.send({ groupId: 'customer-7', body: id, deduplicationId: id });
  // A version is a hundred times the receive that wrote it.
  for (let receives = Math.floor(version / 100); receives > 0; receives--) queue.receive(10, 0);
  const batch = queue.receive(10).map((message) => ({ ...message, id: message.body }));

  const runs = [];
  const work = (_, { attempt }) => {
    runs.push(attempt);
    if (error) throw error;
  };
  const handler = fifoHandler(work, { attempts, waitSeconds: 0, rules: [retryOn(Busy, { attempts: 2 })] });
  const { batchItemFailures } = await handler(toEvent(batch, queue.arn), context);
  const verdicts = deadLetterQueue
    .receive(10)
    .map(({ attributes }) => JSON.parse(attributes['unjam.verdict'].StringValue));
  return { runs, handedBack: batchItemFailures.length, verdicts };
}

const error = new Error('no stock');
const exhausted = (attempts) => [{ reason: 'attempts-exhausted', attempts }];

test.each([
  ['failedTwice', 'has its last attempt', { error }, { runs: [3], handedBack: 0, verdicts: exhausted(3) }],
  ['failedUnderRule', "keeps its rule's count", { error: new Busy() }, { runs: [2], verdicts: exhausted(2) }],
  ['postponed', 'has spent no attempt', { error }, { runs: [1], handedBack: 1, verdicts: [] }],
  ['verdict', 'is sent unrun', {}, { runs: [], handedBack: 0, verdicts: [JSON.parse(rows.verdict.history.S).verdict] }],
  ['deadLettered', 'is not sent twice', {}, { runs: [], handedBack: 0, verdicts: [] }],
  ['succeeded', 'does not run again', {}, { runs: [], handedBack: 0, verdicts: [] }],
  ['started', 'is forgiven one crash', { attempts: 1 }, { runs: [2], handedBack: 0, verdicts: [] }],
  [
    'startedAfterCrash',
    'has crashed twice',
    { attempts: 2 },
    { runs: [], verdicts: [{ reason: 'crashed', attempts: 2 }] },
  ],
  ['vouching', 'runs, and the one before it does not', {}, { runs: [2], handedBack: 0, verdicts: [] }],
])("a message with 6007ca2's row %s %s", async (state, _, given, expected) => {
  expect(await nextReceive(rows[state], given)).toMatchObject(expected);
});
