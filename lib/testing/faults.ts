import { type Check, type Checks, isNumber } from '../../lambda/core/checks.js';
import { AWS_FAULTS, type AwsFault } from '../model/faults.js';
import type { Random } from './random.js';

export type AwsCall =
  'ChangeMessageVisibilityBatch' | 'DeleteMessageBatch' | 'SendMessage' | 'BatchGetItem' | 'PutItem';

export type { AwsFault };

/** Each number is a probability from 0 to 1. */
export interface Faults {
  /** An invocation's process dies at a random step. No message goes through more than one such crash. */
  readonly crash?: number;
  /** A batch is held back for part of its visibility timeout, or all of it, before the function is invoked. */
  readonly throttle?: number;
  /** A response is lost, so that the whole batch is delivered again. */
  readonly duplicate?: number;
  /** A batch holds fewer messages than it could. */
  readonly shortBatch?: number;
  /** An invocation gets a new environment, although a warm one is idle. */
  readonly coldStart?: number;
  /** The function fails as it loads, as after a bad deploy. A function says whether that is so at this time. */
  readonly cannotStart?: number | ((elapsedSeconds: number) => boolean);
  /** One of the handler's own calls to SQS or DynamoDB goes wrong. A function chooses the fault for each call. */
  readonly aws?: number | ((call: AwsCall, elapsedSeconds: number) => AwsFault | undefined);
}

const RATE: Check = [(value) => isNumber(value, 0, 1), 'a probability from 0 to 1'];
const rateOr = (what: string): Check => [
  (value) => typeof value === 'function' || RATE[0](value),
  `${RATE[1]}, or a function that ${what}`,
];
export const FAULT_CHECKS: Checks<Faults> = {
  crash: RATE,
  throttle: RATE,
  duplicate: RATE,
  shortBatch: RATE,
  coldStart: RATE,
  cannotStart: rateOr('says when'),
  aws: rateOr('chooses a fault'),
};

export function awsFault({ aws = 0 }: Faults, call: AwsCall, seconds: number, random: Random): AwsFault | undefined {
  if (typeof aws === 'function') return aws(call, seconds);
  return aws > 0 && random() < aws ? AWS_FAULTS[Math.floor(random() * AWS_FAULTS.length)] : undefined;
}
