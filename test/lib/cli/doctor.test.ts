import { toEnvironment } from '../../../lambda/core/settings.js';
import { useFakeAws } from './fake-aws.js';
import { useCommand } from './support.js';

const { local, setUp } = useCommand();
const aws = useFakeAws();
const ARN = 'arn:aws:lambda:us-east-1:000000000000:function:ship';

/** A queue that the alias `ship:live` consumes. */
function consumed(settings, mapping, configuration, concurrency) {
  const made = setUp(settings);
  Object.assign(made.env, aws.environment);
  aws.mappings = [{ EventSourceArn: made.queue.arn, FunctionArn: `${ARN}:live`, State: 'Enabled', ...mapping }];
  aws.functions = { [`${ARN}:live`]: { configuration }, [ARN]: { concurrency } };
  return made;
}
const idsIn = ({ findings }) => findings.map(({ id }) => id);

test("another's consumer gets each warning with its numbers and its fix", async () => {
  const settings = { visibilityTimeoutSeconds: 60, retentionSeconds: 600 };
  const { json, unjam } = consumed(settings, { BatchSize: 10 }, { Timeout: 30 }, { ReservedConcurrentExecutions: 5 });
  expect(idsIn(await json('doctor')).sort()).toEqual([
    'followers-exposed',
    'partial-responses-off',
    'reserved-concurrency',
    'retention-before-backstop',
    'visibility-short',
  ]);
  expect((await unjam('doctor')).stdout).toMatch(
    /warning: visibility-short \(ship:live\)\n {2}visibilityTimeout \(60 s\).*\n {2}Fix: Set visibilityTimeout to 180 s/,
  );
});

test('a sound FifoConsumer has no findings', async () => {
  const limits = { visibilityTimeoutSeconds: 180, retentionSeconds: 1_209_600 };
  const mapping = { BatchSize: 10, FunctionResponseTypes: ['ReportBatchItemFailures'] };
  const configuration = { Timeout: 30 };
  const { json, queueUrl, deadLetterQueue } = consumed(limits, mapping, configuration, {});
  const deadLetterQueueUrl = local.server.sqs.urlOf(deadLetterQueue);
  const told = { ...limits, queueUrl, deadLetterQueueUrl, ledgerTable: 'ledger', batchSize: 10, maxReceiveCount: 100 };
  configuration.Environment = { Variables: toEnvironment(told) };
  expect(await json('doctor')).toEqual({ queueUrl, functions: ['ship:live'], findings: [], unchecked: [] });
});

const PARTIAL = { BatchSize: 1, FunctionResponseTypes: ['ReportBatchItemFailures'] };

test("a mapping's filter and its provisioned mode are seen, whatever the function's timeout", async () => {
  const mapping = {
    ...PARTIAL,
    FilterCriteria: { Filters: [{ Pattern: '{"body":{"kind":["order"]}}' }] },
    ProvisionedPollerConfig: { MinimumPollers: 2 },
  };
  const settings = { visibilityTimeoutSeconds: 5400, retentionSeconds: 1_209_600 };
  const { json } = consumed(settings, mapping, { Timeout: 5400 }, { ReservedConcurrentExecutions: 50 });
  expect((await json('doctor')).findings).toMatchObject([
    { id: 'visibility-short' },
    { id: 'event-filter' },
    { id: 'reserved-concurrency', fix: expect.stringContaining('MaximumPollers to 5') },
  ]);
});

test('an error fails the command, and the queue is judged even where there is no Lambda to ask', async () => {
  local.server.intercept(({ service }) => (service === 'lambda' ? { type: 'fail', status: 403 } : undefined));
  const { code, stdout } = await setUp({ redrive: undefined }).unjam('doctor');
  local.server.intercept();
  expect(stdout).toMatch(/^error: no-dead-letter-queue\n.*Could not check the queue's Lambda mappings.*1 error and/s);
  expect(code).toBe(1);
});

test('what may not be read is named, and not guessed at', async () => {
  const { json } = consumed({}, { BatchSize: 10, FunctionResponseTypes: ['ReportBatchItemFailures'] }, undefined, {});
  expect(await json('doctor')).toMatchObject({
    findings: [],
    unchecked: ['Could not check the settings of ship:live. Access was denied. Not allowed.'],
  });
});
