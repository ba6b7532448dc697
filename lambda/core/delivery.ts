import type { SQSRecord } from 'aws-lambda';
import type { Attributes } from './sqs.js';

/** One receive of one message. It is a copy, so that nothing the user's function does to `record` alters its fate. */
export interface Delivery {
  readonly id: string;
  readonly groupId: string;
  readonly body: string;
  readonly attributes: Attributes;
  readonly traceHeader?: string;
  readonly receiptHandle: string;
  readonly receiveCount: number;
  readonly sentAt: number;
  readonly firstReceivedAt: number;
  readonly record: SQSRecord;
}

/** Messages of one group, in order: a head and its followers. */
export type Group = readonly [Delivery, ...Delivery[]];

export function followersOf(group: Group): Group | undefined {
  return group.length > 1 ? (group.slice(1) as readonly Delivery[] as Group) : undefined;
}

export function isFirstReceive(group: Group): boolean {
  return group.every(({ receiveCount }) => receiveCount === 1);
}
