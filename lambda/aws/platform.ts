import { realClock } from '../core/clock.js';
import type { Platform, Services } from '../core/platform.js';
import { fromEnvironment, type Settings } from '../core/settings.js';
import { queueNameOf } from '../core/sqs.js';
import { fileKeepsake } from './keepsake.js';
import { sqsQueue } from './queue.js';
import { dynamoSdk, sqsSdk } from './sdk.js';
import { dynamoTable } from './table.js';

/** Lambda, SQS and DynamoDB, as the environment describes them. */
export function awsPlatform(): Platform {
  const settings = fromEnvironment(process.env);
  let services: Promise<Services> | undefined;
  return {
    queueName: queueNameOf(settings.queueUrl),
    queueUrl: settings.queueUrl,
    limits: settings,
    clock: realClock,
    connect: () => (services ??= connect(settings)),
    keepsake: fileKeepsake(queueNameOf(settings.queueUrl)),
    random: Math.random,
    idleMs: () => performance.nodeTiming.idleTime,
    // On Lambda, console.log puts a prefix on each line, and CloudWatch would then find no metrics in it.
    print: (line) => process.stdout.write(`${line}\n`),
    exit: () => process.exit(1),
  };
}

async function connect(settings: Settings): Promise<Services> {
  const [{ SQSClient }, { DynamoDBClient }] = await Promise.all([sqsSdk(), dynamoSdk()]);
  // The consumer retries within its own deadline. Left alone, the SQS client prefers the queue URL to AWS_ENDPOINT_URL.
  return {
    queue: sqsQueue(settings, new SQSClient({ maxAttempts: 1, useQueueUrlAsEndpoint: false })),
    table: dynamoTable(settings.ledgerTable, new DynamoDBClient({ maxAttempts: 1 })),
  };
}
