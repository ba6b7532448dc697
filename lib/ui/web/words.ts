import type { Action, Diagnosis, GroupState } from '../../operator/index.js';

export { counted, printable } from '../../../lambda/core/text.js';

/** How a thing is coloured. */
export type Tone = 'good' | 'info' | 'warning' | 'danger' | 'neutral';

export const figure = (count: number): string => count.toLocaleString('en-US');

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const STATE_TONES: Readonly<Record<GroupState, Tone>> = {
  closed: 'danger',
  held: 'danger',
  spared: 'warning',
  retrying: 'info',
  postponed: 'neutral',
};

const REASON_WORDS: Partial<Record<Diagnosis['reason'], string>> = {
  rule: 'Known error',
  'moved-by-sqs': 'Moved by SQS',
};

export const reasonInWords = (reason: Diagnosis['reason']): string =>
  REASON_WORDS[reason] ?? capitalised(reason.replaceAll('-', ' '));

export const ACTIONS: Readonly<
  Record<Action, { readonly verb: string; readonly past: string; readonly unit?: string }>
> = {
  retry: { verb: 'Retry', past: 'Retried', unit: 'group' },
  skip: { verb: 'Skip', past: 'Skipped', unit: 'message' },
  redrive: { verb: 'Redrive', past: 'Redrove', unit: 'dead letter' },
  delete: { verb: 'Delete', past: 'Deleted', unit: 'dead letter' },
  drain: { verb: 'Drain', past: 'Drained', unit: 'dead letter' },
  pause: { verb: 'Pause the consumer', past: 'Paused the consumer' },
  resume: { verb: 'Resume the consumer', past: 'Resumed the consumer' },
  'dismiss-outage': { verb: 'Dismiss the outage', past: 'Dismissed the outage' },
};

/** Shortens `arn:aws:sts::123456789012:assumed-role/Admin/ann` to `Admin/ann`, wherever it stands in the text. */
export const shortName = (text: string): string => text.replace(/arn:[\w-]+:(iam|sts)::\d+:[\w-]+\//, '');
