import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { CloudWatch } from '@aws-sdk/client-cloudwatch';
import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { Lambda } from '@aws-sdk/client-lambda';
import { SQS } from '@aws-sdk/client-sqs';

// Left alone, the SQS client prefers the host in a queue's URL to AWS_ENDPOINT_URL.
export const sqs = new SQS({ useQueueUrlAsEndpoint: false });
export const cloudFormation = new CloudFormation();
export const cloudWatch = new CloudWatch();
export const lambda = new Lambda();
export const logs = new CloudWatchLogs();
