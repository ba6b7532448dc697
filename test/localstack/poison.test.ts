import { lambda, sqs } from './support/clients.js';
import { orders, play } from './support/orders.js';
import { deployed } from './support/stack.js';

const stack = deployed('poison', { batchSize: 5, visibilityTimeout: 30, retentionPeriod: 180 });

test('the stack has batch size 5, visibility 30 s and retention 3 min', async () => {
  const { Attributes } = await sqs.getQueueAttributes({ QueueUrl: stack.queueUrl, AttributeNames: ['All'] });
  const mapping = await lambda.getEventSourceMapping({ UUID: stack.mappingId });

  expect(Attributes).toMatchObject({ FifoQueue: 'true', VisibilityTimeout: '30', MessageRetentionPeriod: '180' });
  expect(mapping).toMatchObject({ BatchSize: 5, FunctionResponseTypes: ['ReportBatchItemFailures'] });
});

test.each([
  [5, [1, 2, 3, 4, 5, 5, 5, 6, 7, 8, 9, 10]],
  [2, [1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10]],
])(
  'a poison at %i of 10 runs three times and is dead-lettered alone; the others run once, in order',
  async (number, runs) => {
    const { ran, deadLetters } = await play(stack, orders(10, { [number]: 'always' }));

    expect(ran).toEqual(runs);
    const error = `Error: order ${number} asked to fail`;
    expect(deadLetters).toEqual([
      {
        number,
        fail: 'always',
        group: 'a',
        verdict: {
          queue: expect.stringMatching(/^UnjamTest-poison/),
          reason: 'attempts-exhausted',
          attempts: 3,
          error,
          at: expect.any(String),
          requestId: expect.any(String),
        },
      },
    ]);
  },
);
