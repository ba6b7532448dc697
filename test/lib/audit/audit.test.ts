import fc from 'fast-check';
import { toEnvironment } from '../../../lambda/core/settings.js';
import { DEFAULTS, defaultMaxReceiveCount, defaultVisibilitySeconds } from '../../../lib/audit/defaults.js';
import { audit, auditDeployed } from '../../../lib/audit/index.js';

const LIMITS = { batchSize: 10, maxReceiveCount: 1000, visibilityTimeoutSeconds: 180, retentionSeconds: 1_209_600 };
const SOUND = {
  ...LIMITS,
  queueName: 'orders.fifo',
  deadLetterQueueName: 'dead.fifo',
  mappingEnabled: true,
  reportBatchItemFailures: true,
  maxConcurrency: null,
  timeoutSeconds: 30,
  reservedConcurrency: null,
};
const variables = (changes = {}) =>
  toEnvironment({
    ...LIMITS,
    queueUrl: 'http://127.0.0.1/000000000000/orders.fifo',
    deadLetterQueueUrl: 'http://127.0.0.1/000000000000/dead.fifo',
    ledgerTable: 'ledger',
    ...changes,
  });

const ours = (changes = {}) => ({ ...SOUND, ...changes, usesFifoHandler: true });
const theirs = (changes = {}) => ({ ...SOUND, batchSize: 1, maxReceiveCount: 5, environment: {}, ...changes });
const sizes = (queueKiB, deadKiB) => ours({ maxMessageBytes: queueKiB * 1024, maxDeadLetterBytes: deadKiB * 1024 });
const ids = (facts) => audit(facts).map(({ id }) => id);

describe('a fault is found alone, with its numbers and its fix', () => {
  test.each([
    ['no-dead-letter-queue', 'error', ours({ maxReceiveCount: null }), /1,209,600 s/, /maxReceiveCount 1000\./],
    ['no-dead-letter-queue', 'error', theirs({ maxReceiveCount: null }), /blocks its group/, /maxReceiveCount 5\./],
    ['visibility-under-timeout', 'error', theirs({ visibilityTimeoutSeconds: 29 }), /\(29 s\).*\(30 s\)/, /180 s/],
    ['visibility-under-timeout', 'error', ours({ visibilityTimeoutSeconds: 0 }), /\(0 s\)/, /180 s/],
    ['visibility-short', 'warning', theirs({ visibilityTimeoutSeconds: 179 }), /\(179 s\).*\(30 s\)/, /180 s/],
    [
      'retention-before-backstop',
      'warning',
      ours({ retentionSeconds: 180_000 }),
      /1000 x visibilityTimeout 180 s = 180,000 s/,
      /retentionPeriod to 360,000 s, or lower maxReceiveCount to 500/,
    ],
    [
      'retention-before-backstop',
      'warning',
      ours({ visibilityTimeoutSeconds: 43_200, maxReceiveCount: 100 }),
      /4,320,000 s/,
      /visibilityTimeout to 6,048 s/,
    ],
    [
      'too-few-receives',
      'warning',
      ours({ maxReceiveCount: 59 }),
      /\(59\).*batchSize 10/,
      /60 or more.*batchSize to 9/,
    ],
    ['too-few-receives', 'warning', ours({ maxReceiveCount: 3 }), /\(3\)/, /60 or more\.$/],
    ['followers-exposed', 'warning', theirs({ batchSize: 5 }), /up to 4 followers.*\(5\)/, /batchSize to 1/],
    ['mapping-disabled', 'warning', ours({ mappingEnabled: false }), /1,209,600 s/, /Enable/],
    ['partial-responses-off', 'error', ours({ reportBatchItemFailures: false, batchSize: 1 }), /deletes/, /Add Report/],
    [
      'partial-responses-off',
      'warning',
      theirs({ reportBatchItemFailures: false, batchSize: 4, environment: undefined }),
      /batchSize 4/,
      /Add Report/,
    ],
    ['timeout-too-short', 'error', ours({ timeoutSeconds: 1 }), /\(1 s\)/, /2 s or more/],
    ['reserved-concurrency', 'warning', theirs({ reservedConcurrency: 5 }), /is 5 and pollers/, /to 5 or less/],
    [
      'reserved-concurrency',
      'warning',
      ours({ reservedConcurrency: 5, maxConcurrency: 6 }),
      /is 5 .* is 6/,
      /5 or less/,
    ],
    ['reserved-concurrency', 'warning', ours({ reservedConcurrency: 0 }), /is 0/, /disable the mapping/],
    ['reserved-concurrency', 'warning', ours({ reservedConcurrency: 1100 }), /is 1100/, /to 1000 or less/],
    [
      'reserved-concurrency',
      'warning',
      ours({ reservedConcurrency: 59, maxPollers: 6 }),
      /6 pollers can make 60/,
      /^Reserve 60, set the mapping's MaximumPollers to 5 or less, or remove the reservation\.$/,
    ],
    [
      'reserved-concurrency',
      'warning',
      ours({ reservedConcurrency: 1, maxPollers: 2 }),
      /2 pollers can make 20/,
      /^Reserve 20, or remove the reservation\.$/,
    ],
    ['little-room-to-wait', 'warning', ours({ maxReceiveCount: 60 }), /\(60\).*no room/, /1000\..*9 days.*10 days/],
    ['little-room-to-wait', 'warning', ours({ maxReceiveCount: 75 }), /10 minutes .* outage, and 10 days/, /1000/],
    ['ledger-index-missing', 'warning', ours({ ledger: 'no-index' }), /unjam groups/, /Listing.*list and groupId/],
    ['ledger-unusable', 'error', ours({ ledger: 'wrong-key' }), /another key/, /string id/],
    [
      'timeout-too-short',
      'error',
      ours({ timeoutSeconds: 3, memoryMegabytes: 128 }),
      /\(3 s\).*memorySize 128/,
      /10 s or more, or memorySize to 512/,
    ],
    ['event-filter', 'warning', theirs({ hasEventFilter: true }), /deletes each message/, /FilterCriteria/],
    ['unsupported-mode', 'error', ours({ unsupportedMode: 'durableConfig' }), /durable/, /without durableConfig/],
    ['dead-letter-queue-too-small', 'warning', sizes(1024, 256), /1,048,576 bytes.*262,144 bytes/, /to 1,048,576/],
    ['dead-letter-queue-too-small', 'warning', sizes(256, 256), /adds its verdict/, /to 1,048,576/],
    ['batch-size-range', 'error', ours({ batchSize: 11 }), /batchSize is 11/, /1 to 10/],
    ['batch-size-range', 'error', ours({ batchSize: '5' }), /batchSize is "5"/, /whole number/],
    ['timeout-range', 'error', ours({ timeoutSeconds: 1801 }), /1801 s/, /1 to 1800 s/],
    ['visibility-range', 'error', ours({ visibilityTimeoutSeconds: 43_201 }), /43201 s/, /43200 s/],
    ['retention-range', 'error', ours({ retentionSeconds: 59 }), /59 s/, /60 to 1209600 s/],
    ['max-receive-count-range', 'error', ours({ maxReceiveCount: 1001 }), /1001/, /1 to 1000/],
    ['max-concurrency-range', 'error', ours({ maxConcurrency: 1 }), /is 1,/, /2 to 1000/],
  ])('%s (%s)', (id, severity, facts, problem, fix) => {
    expect(audit(facts)).toEqual([
      { id, severity, problem: expect.stringMatching(problem), fix: expect.stringMatching(fix) },
    ]);
  });
});

test.each([
  ['nothing is known', {}],
  ['a sound queue has no mapping', { visibilityTimeoutSeconds: 30, retentionSeconds: 345_600, maxReceiveCount: 3 }],
  ['a textbook consumer takes one message at a time', theirs({ reportBatchItemFailures: false })],
  ['fifoHandler has a visibility equal to its timeout', ours({ visibilityTimeoutSeconds: 30 })],
  ['the receives last through half an hour of outage', ours({ maxReceiveCount: 100 })],
  ['it is the retention that ends an outage', ours({ retentionSeconds: 11_000, maxReceiveCount: 60 })],
  ['maxConcurrency matches the reservation', ours({ reservedConcurrency: 5, maxConcurrency: 5 })],
  ['maxConcurrency is unknown', ours({ reservedConcurrency: 5, maxConcurrency: undefined })],
  ['the reservation covers all that the pollers can invoke', ours({ reservedConcurrency: 60, maxPollers: 6 })],
  ["both queues take SQS's largest message", sizes(1024, 1024)],
  ['the dead-letter queue has room for the verdict', sizes(256, 264)],
  ["another's function is durable", theirs({ unsupportedMode: 'durableConfig' })],
  ['the timeout just suits the memory', ours({ timeoutSeconds: 10, memoryMegabytes: 128 })],
  ["another's function is small and brief", theirs({ timeoutSeconds: 3, memoryMegabytes: 128 })],
  ['the function could not be read', { ...SOUND, maxReceiveCount: 3 }],
])('there is no finding when %s', (_, facts) => {
  expect(audit(facts)).toEqual([]);
});

test('a value that AWS has accepted is not refused, and hides no other finding', () => {
  const facts = theirs({ timeoutSeconds: 5400, visibilityTimeoutSeconds: 5400 });
  expect(auditDeployed(facts).map(({ id }) => id)).toEqual(['visibility-short']);
});

test('errors come before warnings', () => {
  const facts = ours({ maxReceiveCount: 3, reportBatchItemFailures: false });
  expect(ids(facts)).toEqual(['partial-responses-off', 'too-few-receives']);
});

describe("the function's variables", () => {
  test('tell fifoHandler from a textbook consumer', () => {
    expect(ids({ ...SOUND, environment: variables() })).toEqual([]);
    expect(ids({ ...SOUND, environment: { TABLE: 'orders' } })).toEqual(['followers-exposed']);
  });

  test.each([
    [{ batchSize: 5 }, 'batchSize is 10, not 5'],
    [{ maxReceiveCount: 60 }, 'maxReceiveCount is 1000, not 60'],
    [{ visibilityTimeoutSeconds: 30 }, 'visibilityTimeout is 180, not 30'],
    [{ retentionSeconds: 60 }, 'retentionPeriod is 1209600, not 60'],
    [{ queueUrl: 'http://127.0.0.1/0/old.fifo' }, 'the queue is orders.fifo, not old.fifo'],
    [{ deadLetterQueueUrl: 'http://127.0.0.1/0/old.fifo' }, 'the dead-letter queue is dead.fifo, not old.fifo'],
    [{ ledgerTable: '' }, 'lacks UNJAM_LEDGER_TABLE'],
  ])('are compared with the queue: %j', (changes, problem) => {
    expect(audit({ ...SOUND, environment: variables(changes) })).toMatchObject([
      { id: 'handler-settings', severity: 'error', problem: expect.stringContaining(problem) },
    ]);
  });
});

describe('the default backstop', () => {
  test.each([
    [10, 180, 1_209_600, 1000],
    [10, 180, 86_400, 240],
    [10, 5400, 1_209_600, 160],
    [10, 180, 21_600, 108],
    [10, 180, 11_000, 60],
    [10, 180, 3600, 160],
    [5, 30, 180, 130],
  ])('at batch size %i, visibility %i s and retention %i s is %i', (batchSize, visibility, retention, expected) => {
    const limits = { batchSize, visibilityTimeoutSeconds: visibility, retentionSeconds: retention };
    expect(defaultMaxReceiveCount(limits)).toBe(expected);
  });

  test('draws no finding at any batch size and timeout', () => {
    const property = fc.property(
      fc.integer({ min: 1, max: 10 }),
      fc.integer({ min: 2, max: 1800 }),
      (batchSize, timeoutSeconds) => {
        const visibilityTimeoutSeconds = defaultVisibilitySeconds(timeoutSeconds);
        const limits = {
          batchSize,
          timeoutSeconds,
          visibilityTimeoutSeconds,
          retentionSeconds: DEFAULTS.retentionSeconds,
        };
        expect(audit(ours({ ...limits, maxReceiveCount: defaultMaxReceiveCount(limits) }))).toEqual([]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
