import { counted, safeJson } from '../../../lambda/core/text.js';
import { written } from '../../message-file/format.js';
import type { Filter } from '../../operator/dead-letters/filter.js';
import type { Diagnosis } from '../../operator/dead-letters/letter.js';
import { type PeekOptions, peek, type Sighting, type View } from '../../operator/dead-letters/peek.js';
import type { Queues } from '../../operator/dead-letters/queues.js';
import { totalIn } from '../../sqs/queue-state.js';
import { interruption } from '../interrupt.js';
import { progress } from '../output.js';
import { shortened } from '../terminal.js';

export interface ListOptions extends Filter {
  readonly max?: number | undefined;
  readonly full?: boolean;
}

/** A dead letter as `--json` shows it. One that only the ledger tells of has no body and no attributes. */
interface ListedLetter extends Diagnosis {
  readonly groupId: string;
  /** `null` if the dead-letter queue is shared and the letter does not say. */
  readonly queue: string | null;
  readonly body: string | null;
  readonly attributes: object | null;
}

export interface Listing {
  readonly result: {
    readonly deadLetterQueueUrl: string;
    /** In the whole queue, by SQS's count. */
    readonly total: number;
    readonly partial: boolean;
    readonly deadLetters: readonly ListedLetter[];
  };
  /** A few for each letter, since an error and a body do not fit beside each other in a terminal. */
  readonly lines: readonly string[];
  /** No line, or one. */
  readonly whyPartial: readonly string[];
}

const DEFAULT_MAX = 100;
const LABEL_WIDTH = 9;

export async function listing(queues: Queues, options: ListOptions, pick?: PeekOptions['pick']): Promise<Listing> {
  const { max = DEFAULT_MAX, full = false } = options;
  const onProgress = (seen: number): void => progress(() => `Looked at ${counted(seen, 'dead letter')}`);
  const { sightings, partial } = await peek(queues, { filter: options, pick, max, signal: interruption(), onProgress });
  const deadLetters = sightings.map((sighting) => toListed(sighting, queues.source.name));
  const total = Math.max(totalIn(queues.deadLetters), deadLetters.filter(({ body }) => body !== null).length);
  return {
    result: { deadLetterQueueUrl: queues.deadLetters.url, total, partial: partial !== undefined, deadLetters },
    lines: deadLetters.flatMap((letter) => describe(letter, queues.source.name, full)),
    whyPartial: partial ? [`The view is partial: ${whyPartial(partial, max)}.`] : [],
  };
}

function toListed(sighting: Sighting, ours: string): ListedLetter {
  const { groupId, diagnosis } = sighting;
  if (!('body' in sighting)) return { groupId, ...diagnosis, queue: ours, body: null, attributes: null };
  const queue = sighting.owner === 'ours' ? ours : (sighting.queue ?? null);
  return { groupId, ...diagnosis, queue, body: sighting.body, attributes: written(sighting.attributes) ?? {} };
}

function describe(letter: ListedLetter, ours: string, full: boolean): string[] {
  const { groupId, reason, attempts, at, error, messageId, queue, attributes, body } = letter;
  return [
    [groupId, reason, attempts !== null && counted(attempts, 'attempt'), toSecond(at)].filter(Boolean).join('  '),
    field('id', messageId, true),
    ...(queue === ours ? [] : [field('queue', queue ?? 'unknown', true)]),
    ...(error === null ? [] : [field('error', error, full)]),
    ...(full && Object.keys(attributes ?? {}).length > 0 ? [field('attrs', safeJson(attributes), full)] : []),
    body === null ? '  (from the ledger, which has no body)' : field('body', body, full),
    '',
  ];
}

function whyPartial(partial: NonNullable<View['partial']>, max: number): string {
  return {
    max: `it stops at ${max}, which --max changes`,
    ten: 'SQS shows only the first ten of a group',
    'in-flight': 'some are in flight, leased by another reader',
    count: "SQS's count, which can lag by a minute, is higher",
  }[partial];
}

export const toSecond = (time: string): string => time.replace(/\.\d+Z/, 'Z');

/** An indented line with a label, cut to the terminal's width unless `full`. */
export function field(label: string, text: string, full = false): string {
  const width = Math.max(40, process.stdout.columns || 120) - LABEL_WIDTH;
  return `  ${label}`.padEnd(LABEL_WIDTH) + (full ? text : shortened(text, width));
}
