import { queueNameOf } from '../../lambda/core/sqs.js';
import { quoted } from './validate.js';

const REGION = /(?:^|\.)([a-z]+(?:-[a-z]+)+-\d+)\./;

export const queueNameInArn = (arn: string): string => arn.slice(arn.lastIndexOf(':') + 1);

export function checkQueueUrl(queueUrl: string): void {
  if (typeof queueUrl !== 'string' || !/^https?:\/\//.test(queueUrl) || !URL.canParse(queueUrl)) {
    throw new TypeError(
      `The queue URL is ${quoted(String(queueUrl))}. It must look like ` +
        'https://sqs.eu-west-1.amazonaws.com/123456789012/orders.fifo.',
    );
  }
  if (queueUrl.endsWith('/')) throw new TypeError('The queue URL ends in "/". It must end in the name of the queue.');
  if (!queueUrl.endsWith('.fifo')) {
    throw new TypeError(`${quoted(queueNameOf(queueUrl))} is not a FIFO queue: a FIFO queue's URL ends in ".fifo".`);
  }
}

/** The region that the URL's host names, if it names one. The oldest form, still printed by AWS CLI 1, is us-east-1. */
export function regionOf(queueUrl: string): string | undefined {
  const { hostname } = new URL(queueUrl);
  if (hostname === 'queue.amazonaws.com') return 'us-east-1';
  return /(^|\.)(sqs|sqs-fips|queue)\./.test(hostname) ? REGION.exec(hostname)?.[1] : undefined;
}
