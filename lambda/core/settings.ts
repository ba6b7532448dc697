import { SQS } from './sqs.js';

/** The queue's limits, which bound every wait and retry. */
export interface QueueLimits {
  readonly batchSize: number;
  readonly maxReceiveCount: number;
  readonly visibilityTimeoutSeconds: number;
  readonly retentionSeconds: number;
}

/** What the construct tells the handler, so that nothing is configured twice. */
export interface Settings extends QueueLimits {
  readonly queueUrl: string;
  readonly deadLetterQueueUrl: string;
  readonly ledgerTable: string;
}

export const VARIABLES: Readonly<Record<keyof Settings, string>> = {
  queueUrl: 'UNJAM_QUEUE_URL',
  deadLetterQueueUrl: 'UNJAM_DEAD_LETTER_QUEUE_URL',
  ledgerTable: 'UNJAM_LEDGER_TABLE',
  batchSize: 'UNJAM_BATCH_SIZE',
  maxReceiveCount: 'UNJAM_MAX_RECEIVE_COUNT',
  visibilityTimeoutSeconds: 'UNJAM_VISIBILITY_TIMEOUT_SECONDS',
  retentionSeconds: 'UNJAM_RETENTION_SECONDS',
};

/** The one variable that may be left out. With `true`, the ledger keeps the bodies of spared messages and dead letters. */
export const KEEP_BODIES_VARIABLE = 'UNJAM_KEEP_BODIES';

export function keepsBodies(environment: Readonly<Record<string, string | undefined>>): boolean {
  const value = environment[KEEP_BODIES_VARIABLE] || 'false';
  if (value === 'true' || value === 'false') return value === 'true';
  throw new Error(`${KEEP_BODIES_VARIABLE} is ${JSON.stringify(value)}. Set it to true or false, or leave it out.`);
}

/** Numbers may be given as text, which is how CDK carries a value that is known only at deploy time. */
export function toEnvironment(settings: Readonly<Record<keyof Settings, string | number>>): Record<string, string> {
  const keys = Object.keys(VARIABLES) as (keyof Settings)[];
  return Object.fromEntries(keys.map((key) => [VARIABLES[key], String(settings[key])]));
}

export function fromEnvironment(environment: Readonly<Record<string, string | undefined>>): Settings {
  const missing = Object.values(VARIABLES).filter((name) => !environment[name]);
  if (missing.length > 0) {
    throw new Error(
      `The environment lacks ${missing.join(', ')}. FifoConsumer sets these variables; with SAM or Terraform, set ` +
        "them on the function. In a test, run the handler with simulate() from 'sqs-unjam/testing'.",
    );
  }
  const text = (key: keyof Settings): string => environment[VARIABLES[key]] ?? '';
  const whole = (key: keyof QueueLimits, min: number, max: number): number => {
    const value = Number(text(key));
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw new Error(
      `${VARIABLES[key]} is ${JSON.stringify(text(key))}. Set it to a whole number from ${min} to ${max}.`,
    );
  };
  return {
    queueUrl: text('queueUrl'),
    deadLetterQueueUrl: text('deadLetterQueueUrl'),
    ledgerTable: text('ledgerTable'),
    batchSize: whole('batchSize', 1, SQS.batchEntries),
    maxReceiveCount: whole('maxReceiveCount', 1, SQS.maxReceiveCount),
    visibilityTimeoutSeconds: whole('visibilityTimeoutSeconds', 1, SQS.visibilitySeconds),
    retentionSeconds: whole('retentionSeconds', SQS.minRetentionSeconds, SQS.retentionSeconds),
  };
}
