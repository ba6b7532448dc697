import { fifoHandler } from 'sqs-unjam';
import { startServer } from '../../../lib/local/server.js';
import { context, ENVIRONMENT, eventOf, SETTINGS } from '../../support/lambda.js';
import { fail } from '../../support/stories.js';

const TRACE = 'Root=1-67891233-abcdef012345678912345678;Parent=53995c3f42cd8ad8;Sampled=1';
const quiet = { info() {}, warn() {}, error() {} };

let server;
let deadLetterQueue;

beforeAll(async () => {
  server = await startServer();
  await server.createLedger(SETTINGS.ledgerTable);
  deadLetterQueue = server.sqs.createQueue('orders-dlq.fifo', {});
  const variables = {
    UNJAM_DEAD_LETTER_QUEUE_URL: server.sqs.urlOf(deadLetterQueue),
    AWS_ENDPOINT_URL: server.endpoint,
  };
  jest.replaceProperty(process, 'env', { ...process.env, ...ENVIRONMENT, ...variables });
});
afterAll(() => server.stop());

/** The trace header of each try at sending the dead letter of a poison that came with `header`. */
async function headersSent(id, header, answer = () => undefined) {
  const sent = [];
  server.intercept(({ action, input }) => {
    if (action !== 'SendMessage') return undefined;
    sent.push(input.MessageSystemAttributes?.AWSTraceHeader.StringValue);
    return answer(sent.at(-1));
  });
  const event = eventOf([{ id, groupId: id, body: 'poison' }]);
  event.Records[0].attributes.AWSTraceHeader = header;

  await fifoHandler(() => fail(), { attempts: 1, logger: quiet, metrics: false })(event, context);
  expect(deadLetterQueue.receive(10).map(({ groupId }) => groupId)).toEqual([id]);
  return sent;
}

test.each([
  ['kept', TRACE, TRACE],
  ['uncounted', `${TRACE};Lineage=15:a87bd80c:15`, TRACE],
  ['absent', undefined, undefined],
  ['rootless', 'Lineage=1:a87bd80c:0', undefined],
])("a dead letter has its message's trace, without Lambda's count of passes: %s", async (id, header, expected) => {
  expect(await headersSent(id, header)).toEqual([expected]);
});

test('a trace header that SQS refuses does not cost the dead letter', async () => {
  const refusal = { type: 'fail', code: 'InvalidParameterValue', status: 400 };
  expect(await headersSent('refused', 'Root=x', (header) => header && refusal)).toEqual(['Root=x', undefined]);
});
