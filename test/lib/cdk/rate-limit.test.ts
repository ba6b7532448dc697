import { CfnParameter, Duration } from 'aws-cdk-lib';
import { auditDeployed } from '../../../lib/audit/index.js';
import { build, granted, synth, warningsOf } from './support.js';

const token = (stack) => new CfnParameter(stack, 'Rate', { type: 'Number' }).valueAsNumber;

test('only a function with a limit gets its variable, and the right to book slots', () => {
  const timeout = Duration.minutes(1);
  const [plain, limited] = [synth({ timeout }), synth({ timeout, maxRunsPerSecond: 2.5 })];
  expect(limited.variables).toEqual({ ...plain.variables, UNJAM_MAX_RUNS_PER_SECOND: '2.5' });
  expect(granted(plain.template)).not.toContain('dynamodb:UpdateItem on Ledger');
  expect(granted(limited.template)).toEqual([...granted(plain.template), 'dynamodb:UpdateItem on Ledger'].sort());
});

test.each([
  [{ maxRunsPerSecond: 0.05 }, 2],
  [{ maxRunsPerSecond: 7.2 }, 8],
  [{ maxRunsPerSecond: 200, reservedConcurrentExecutions: 50 }, 50],
  [{ maxRunsPerSecond: 3, reservedConcurrentExecutions: 50 }, 3],
  [{ maxRunsPerSecond: 3, maxConcurrency: 30 }, 30],
])('%j has a maxConcurrency of %i, and draws no warning', (props, MaximumConcurrency) => {
  const { consumer, resource } = synth(props);
  expect(resource(consumer.mapping).Properties.ScalingConfig).toEqual({ MaximumConcurrency });
  expect(warningsOf(consumer)).toEqual([]);
});

test.each([
  [{ maxRunsPerSecond: 4, maxConcurrency: 2 }, 30, 10],
  [{ maxRunsPerSecond: 200 }, 50, 10],
  [{ maxRunsPerSecond: 2.01 }, 75, 10],
  [{ maxRunsPerSecond: 1 }, 100, 10],
  [{ maxRunsPerSecond: 0.45 }, 100, 5],
  [{ maxRunsPerSecond: 0.2 }, 100, 2],
  [{ maxRunsPerSecond: 0.05 }, 100, 1],
  [{ maxRunsPerSecond: 10, maxConcurrency: 100 }, 100, 2],
  [{ maxRunsPerSecond: 10, provisionedPollerConfig: { maximumPollers: 2 } }, 100, 10],
  [{ maxRunsPerSecond: 0.5, timeout: Duration.seconds(30) }, 30, 2],
  [{ maxRunsPerSecond: 0.45, timeout: Duration.minutes(3) }, 180, 10],
  [{ maxRunsPerSecond: 0.45, visibilityTimeout: Duration.seconds(60) }, 60, 3],
])('%j has a timeout of %i s and batches of %i, so that each message gets a slot', (props, Timeout, BatchSize) => {
  const { consumer, resource } = synth(props);
  expect(resource(consumer.function).Properties).toMatchObject({ Timeout });
  expect(resource(consumer.mapping).Properties).toMatchObject({ BatchSize });
  expect(warningsOf(consumer)).toEqual([]);
});

test.each([
  [{ maxRunsPerSecond: 0.2, batchSize: 10 }, /2 slots for a batch of 10.*timeout to 500 s, or batchSize to 2\./],
  [{ maxRunsPerSecond: 0.05, batchSize: 10 }, /1 slot for a batch of 10.*Set batchSize to 1\./],
  [{ maxRunsPerSecond: 0.05, timeout: Duration.seconds(30) }, /0 slots for a batch of 1\..*timeout to 200 s\./],
])('synth warns that %j has more messages than slots', (props, words) => {
  expect(warningsOf(build(props).consumer)).toEqual([expect.stringMatching(words)]);
});

test.each([0, -1, 0.049, 201, Number.NaN, Number.POSITIVE_INFINITY, '5', null])(
  'a limit of %p is refused, with the range',
  (maxRunsPerSecond) => {
    expect(() => build({ maxRunsPerSecond })).toThrow(/maxRunsPerSecond is .* a number from 0.05 to 200/);
  },
);

test('a limit that is a token needs a maxConcurrency', () => {
  expect(() => build((stack) => ({ maxRunsPerSecond: token(stack) }))).toThrow('maxRunsPerSecond is a token');
  const { variables } = synth((stack) => ({ maxRunsPerSecond: token(stack), maxConcurrency: 5 }));
  expect(variables.UNJAM_MAX_RUNS_PER_SECOND).toEqual({ Ref: 'Rate' });
});

test('the variable cannot be set by hand, since the function would lack the right', () => {
  expect(() => build({ environment: { UNJAM_MAX_RUNS_PER_SECOND: '1' } })).toThrow('use the props');
});

test('synth warns of a maxConcurrency that not even the longest runs could use', () => {
  const warnings = (props) => warningsOf(build({ maxRunsPerSecond: 0.5, maxConcurrency: 100, ...props }).consumer);
  expect(warnings()).toEqual([expect.stringMatching(/100 invocations.*maxConcurrency to 2.*concurrency-beyond-rate/)]);
  expect(warnings({ timeout: Duration.minutes(8) })).toEqual([]);
});

test('synth warns of a maxReceiveCount that waiting for slots could spend', () => {
  const warnings = (props) => warningsOf(build({ maxReceiveCount: 499, ...props }).consumer);
  expect(warnings({ maxRunsPerSecond: 0.5, batchSize: 10, timeout: Duration.seconds(30) })).toEqual([
    expect.stringMatching(/500 or more.*receives-under-rate/),
    expect.stringContaining('batch-beyond-rate'),
  ]);
  expect(warnings({ maxRunsPerSecond: 0.5 })).toEqual([]);
  expect(warnings()).toEqual([]);
  expect(warnings({ maxRunsPerSecond: 0.5, maxReceiveCount: undefined, timeout: Duration.minutes(15) })).toEqual([]);
});

test('doctor finds the same from the variable, and a value with which the handler cannot start', () => {
  const { variables } = synth();
  const found = (rate, mapping) =>
    auditDeployed({
      environment: { ...variables, ...QUEUES, UNJAM_MAX_RUNS_PER_SECOND: rate },
      timeoutSeconds: 30,
      ...mapping,
    });
  const QUEUES = { UNJAM_QUEUE_URL: 'q.fifo', UNJAM_DEAD_LETTER_QUEUE_URL: 'dead.fifo' };

  expect(found('0.5', { maxConcurrency: 2 })).toEqual([]);
  expect(found('0.5', { maxConcurrency: null })).toMatchObject([{ id: 'concurrency-beyond-rate' }]);
  expect(found('0.5', { maxConcurrency: null, maxPollers: 2 })).toMatchObject([
    { problem: expect.stringContaining('20 invocations') },
  ]);
  expect(found('30/min', { maxConcurrency: 2 })).toMatchObject([
    { id: 'handler-settings', severity: 'error', problem: expect.stringContaining('from 0.05 to 200') },
  ]);
});
