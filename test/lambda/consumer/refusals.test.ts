import { deadLetterOn, discardOn, fifoHandler, RetryLater, retryOn } from 'sqs-unjam';
import { context, ENVIRONMENT, eventOf } from '../../support/lambda.js';
import { group } from '../../support/stories.js';

const nothing = () => {};

test.each([
  [{ retries: 2 }, 'no option "retries". Use attempts: 3, which counts the first run too: 1 run and 2 retries.'],
  [{ maxRetries: 0 }, 'Use attempts: 1'],
  [{ attemps: 3 }, 'no option "attemps". It has: attempts, waitSeconds'],
  [{ attempts: -1 }, 'attempts in fifoHandler is -1, but must be a whole number'],
  [{ attempts: 2.5 }, 'attempts in fifoHandler is 2.5'],
  [{ attempts: '3' }, 'attempts in fifoHandler is "3"'],
  [{ attempts: Number.NaN }, 'attempts in fifoHandler is NaN'],
  [{ attempts: Number.POSITIVE_INFINITY }, "or 'unlimited'"],
  [{ waitSeconds: -1 }, 'waitSeconds in fifoHandler is -1'],
  [{ waitSeconds: 'linear' }, "'exponential', 'polynomial' or a function"],
  [{ jitter: 15 }, 'jitter in fifoHandler is 15, but must be a fraction from 0 to 1'],
  [{ concurrency: 0 }, 'concurrency in fifoHandler is 0'],
  [{ messageTimeoutSeconds: 30_000 }, 'messageTimeoutSeconds in fifoHandler is 30000'],
  [{ parse: 'json' }, 'parse in fifoHandler is "json", but must be a function'],
  [{ schema: {} }, 'must be a Standard Schema'],
  [{ rules: [Error] }, 'holds only retryOn'],
  [{ onRetry: true }, 'onRetry in fifoHandler is true, but must be a function'],
  [{ logger: { log: nothing } }, 'info, warn and error'],
  [null, 'The options argument of fifoHandler is null'],
])('the options %j are refused at once', (options, message) => {
  expect(() => fifoHandler(nothing, options)).toThrow(message);
});

test.each([
  [() => fifoHandler({ attempts: 3 }), 'The first argument of fifoHandler is an object'],
  [() => retryOn(Error, { retries: 1 }), 'Use attempts: 2'],
  [() => retryOn('Throttled'), 'The matcher of retryOn is "Throttled", but must be an error class or a predicate'],
  [() => discardOn(undefined), 'The matcher of discardOn is undefined'],
  [() => deadLetterOn([]), 'deadLetterOn was given nothing to match'],
  [() => new RetryLater(true), "RetryLater's wait is true"],
])('%s is refused', (call, message) => {
  expect(call).toThrow(message);
});

test('a message may have as long as Lambda allows', () => {
  expect(() => fifoHandler(nothing, { messageTimeoutSeconds: 1_800 })).not.toThrow();
});

describe('an invocation', () => {
  const run = jest.fn();
  const invoke = (event, environment = ENVIRONMENT, given = context) => {
    jest.replaceProperty(process, 'env', environment);
    return fifoHandler(run, { metrics: false })(event, given);
  };
  afterEach(() => {
    jest.restoreAllMocks();
    run.mockClear();
  });

  const withSecond = (changes) => {
    const event = eventOf(group('a', 2));
    Object.assign(event.Records[1], changes);
    return event;
  };

  test('runs a well-formed event', async () => {
    await expect(invoke(withSecond({}))).resolves.toEqual({ batchItemFailures: [] });
    expect(run).toHaveBeenCalledTimes(2);
  });

  test.each([
    [null, 'it has no Records array'],
    [{ httpMethod: 'GET' }, 'it has no Records array'],
    [JSON.stringify(withSecond({})), 'it is a string'],
    [withSecond({}).Records, 'it is a bare list'],
    [withSecond({}).Records[0], 'it is one record'],
    [{ Messages: [{ Body: 'a1' }] }, 'the reply of ReceiveMessage'],
    [{ DurableExecutionArn: 'arn', InitialExecutionState: {} }, 'without durableConfig'],
    [{ Records: [null] }, 'is undefined, not "aws:sqs"'],
    [{ Records: [{ EventSource: 'aws:sns' }] }, 'is "aws:sns", not "aws:sqs"'],
    [withSecond({ eventSource: 'aws:kinesis' }), 'is "aws:kinesis", not "aws:sqs"'],
    [withSecond({ body: { order: 1 } }), /already been parsed.*eventNormalizer/],
    [withSecond({ body: null }), 'already been parsed'],
    [withSecond({ body: undefined }), 'a record has no body'],
    [withSecond({ receiptHandle: undefined }), 'a record has no receiptHandle'],
    [withSecond({ eventSourceARN: undefined }), 'a record has no eventSourceARN'],
    [withSecond({ messageAttributes: { tenant: 'acme' } }), 'a record has no dataType'],
    [withSecond({ eventSourceARN: 'arn:aws:sqs:us-east-1:0:plain' }), 'plain is a standard queue'],
    [withSecond({ attributes: {} }), 'a record has no MessageGroupId'],
    [withSecond({ attributes: { MessageGroupId: 'a' } }), 'no number for ApproximateReceiveCount'],
  ])('runs nothing of foreign event %#', async (event, message) => {
    await expect(invoke(event)).rejects.toThrow(message);
    expect(run).not.toHaveBeenCalled();
  });

  test.each([
    [{ UNJAM_LEDGER_TABLE: undefined, UNJAM_QUEUE_URL: '' }, 'lacks UNJAM_QUEUE_URL, UNJAM_LEDGER_TABLE'],
    [{ UNJAM_BATCH_SIZE: '11' }, 'UNJAM_BATCH_SIZE is "11". Set it to a whole number from 1 to 10.'],
    [{ UNJAM_RETENTION_SECONDS: '14d' }, 'UNJAM_RETENTION_SECONDS is "14d"'],
  ])('names what is wrong with the environment %j', async (changes, message) => {
    await expect(invoke(withSecond({}), { ...ENVIRONMENT, ...changes })).rejects.toThrow(message);
    expect(run).not.toHaveBeenCalled();
  });

  describe('from a queue that the handler is not set up for', () => {
    const UNJAM_QUEUE_URL = 'https://sqs.us-east-1.amazonaws.com/000000000000/orders.fifo';

    test.each([
      'arn:aws:sqs:us-east-1:000000000000:refunds.fifo',
      'arn:aws:sqs:us-east-1:111111111111:orders.fifo',
      'arn:aws:sqs:eu-west-1:000000000000:orders.fifo',
    ])('%s is refused, naming both', async (eventSourceARN) => {
      const reply = invoke(withSecond({ eventSourceARN }), { ...ENVIRONMENT, UNJAM_QUEUE_URL });
      await expect(reply).rejects.toThrow(new RegExp(`${eventSourceARN}.*${UNJAM_QUEUE_URL}`));
      expect(run).not.toHaveBeenCalled();
    });

    test.each([
      UNJAM_QUEUE_URL,
      'https://sqs-fips.us-east-1.amazonaws.com/000000000000/orders.fifo',
      'https://vpce-1a2b.sqs.us-east-1.vpce.amazonaws.com/000000000000/orders.fifo',
      'https://queue.amazonaws.com/000000000000/orders.fifo',
      'http://sqs.us-east-1.localhost.localstack.cloud:4566/000000000000/orders.fifo',
      'http://sqs.internal.test:9324/queue/orders.fifo',
    ])('but %s is its own queue', async (url) => {
      await invoke(withSecond({}), { ...ENVIRONMENT, UNJAM_QUEUE_URL: url });
      expect(run).toHaveBeenCalledTimes(2);
    });
  });

  test('with a saved event runs nothing, and the log says what it looks like', async () => {
    jest.replaceProperty(process, 'env', ENVIRONMENT);
    const warn = jest.fn();
    const handler = fifoHandler(run, { metrics: false, logger: { info: nothing, warn, error: nothing } });
    const then = Date.now() - 3_600_000;

    const reply = await handler(eventOf([{ groupId: 'a', body: 'a1', sentAt: then, firstReceivedAt: then }]), context);
    expect(reply).toEqual({ batchItemFailures: [{ itemIdentifier: 'id-1' }] });
    expect(run).not.toHaveBeenCalled();
    await handler(withSecond({}), context);
    expect(warn.mock.calls).toMatchObject([[{ event: 'warning', message: expect.stringMatching(/saved event/) }]]);
  });

  test.each([{ AWS_LAMBDA_MAX_CONCURRENCY: '64' }, { AWS_LAMBDA_INITIALIZATION_TYPE: 'lambda-managed-instances' }])(
    'never comes on Managed Instances, which %j gives away at load',
    (variables) => {
      expect(() => invoke(withSecond({}), { ...ENVIRONMENT, ...variables })).toThrow('Managed Instances');
    },
  );

  test('for one tenant is refused', async () => {
    await expect(invoke(withSecond({}), ENVIRONMENT, { ...context, tenantId: 'a' })).rejects.toThrow('tenancyConfig');
    expect(run).not.toHaveBeenCalled();
  });

  test("asks for Lambda's context", async () => {
    await expect(invoke(withSecond({}), ENVIRONMENT, {})).rejects.toThrow("must be Lambda's context");
  });
});
