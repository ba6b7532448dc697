import { join } from 'node:path';
import { App, CfnOutput, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { Runtime } from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { NodejsFunction } from 'aws-cdk-lib/aws-lambda-nodejs';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { FifoConsumer } from '../../lib/cdk/index.js';
import { OUTPUTS } from '../../lib/cdk/outputs.js';

// A stack with Powertools, after as many of the deploys in docs/powertools.md as the context value `deploys` says.
const app = new App();
const stack = new Stack(app, app.node.getContext('stackName'));
const deploys = Number(app.node.getContext('deploys'));

const deadLetters = new Queue(stack, 'DeadLetterQueue', { fifo: true });
const queue = new Queue(stack, 'Queue', {
  fifo: true,
  // Longer than any deploy, so that a failed batch stays in flight until the test ends its wait.
  visibilityTimeout: Duration.minutes(50),
  deadLetterQueue: { queue: deadLetters, maxReceiveCount: deploys < 1 ? 3 : 100 },
});
const fn = new NodejsFunction(stack, 'Function', {
  entry: join(__dirname, deploys < 2 ? 'handlers/moving-before.ts' : 'handlers/moving-after.ts'),
  runtime: Runtime.NODEJS_24_X,
  bundling: { target: 'node20' },
  timeout: Duration.seconds(30),
});

if (deploys < 1) fn.addEventSource(new SqsEventSource(queue, { reportBatchItemFailures: true }));
else new FifoConsumer(stack, 'Consumer', { function: fn, queue, removalPolicy: RemovalPolicy.DESTROY });

new CfnOutput(stack, OUTPUTS.queueUrl, { value: queue.queueUrl });
new CfnOutput(stack, OUTPUTS.deadLetterQueueUrl, { value: deadLetters.queueUrl });
