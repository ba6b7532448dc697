import { join } from 'node:path';
import { App, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { Runtime } from 'aws-cdk-lib/aws-lambda';
import { NodejsFunction } from 'aws-cdk-lib/aws-lambda-nodejs';
import { LogGroup } from 'aws-cdk-lib/aws-logs';

// A function alone. Each test of open-points.test.ts gives it a queue and a mapping of its own.
const app = new App();
const stack = new Stack(app, app.node.getContext('stackName'));

new NodejsFunction(stack, 'Function', {
  entry: join(__dirname, 'handlers/probe.ts'),
  runtime: Runtime.NODEJS_24_X,
  bundling: { target: 'node20' },
  memorySize: 512,
  timeout: Duration.seconds(15),
  logGroup: new LogGroup(stack, 'Logs', { removalPolicy: RemovalPolicy.DESTROY }),
  initialPolicy: [
    new PolicyStatement({
      actions: ['sqs:ReceiveMessage', 'sqs:GetQueueAttributes', 'sqs:DeleteMessage', 'sqs:ChangeMessageVisibility'],
      resources: [stack.formatArn({ service: 'sqs', resource: 'unjam-contract-*' })],
    }),
  ],
});
