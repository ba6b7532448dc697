import { counted, safeJson } from '../../../lambda/core/text.js';
import type { Diagnosis } from '../../dead-letters/diagnosis.js';
import type { Letter } from '../../dead-letters/letter.js';
import { peek } from '../../dead-letters/peek.js';
import type { Queues } from '../../dead-letters/queues.js';
import { written } from '../../message-file/format.js';
import { totalIn } from '../../sqs/queue-state.js';
import type { Target } from '../aws/target.js';
import { interruption } from '../interrupt.js';
import { progress } from '../output.js';
import { shortened } from '../terminal.js';
import { diagnoser, type LedgerOptions } from './diagnose.js';

export interface ListOptions extends LedgerOptions {
  readonly group?: string;
  readonly max?: number;
  readonly full?: boolean;
}

/** A dead letter as `--json` shows it. */
interface ListedLetter extends Diagnosis, Pick<Letter, 'groupId' | 'body'> {
  readonly attributes: object;
}

export interface Listing {
  readonly deadLetterQueueUrl: string;
  /** In the whole queue, by SQS's count. */
  readonly total: number;
  readonly partial: boolean;
  readonly deadLetters: readonly ListedLetter[];
}

const DEFAULT_MAX = 100;
const LABEL_WIDTH = 9;

export async function listing(
  target: Target,
  queues: Queues,
  options: ListOptions,
  chosen = (letters: readonly Letter[]) => letters,
): Promise<Listing> {
  const { group, max = DEFAULT_MAX } = options;
  const onProgress = (seen: number): void => progress(() => `Looked at ${counted(seen, 'dead letter')}`);
  const view = await peek(queues, { group, max, signal: interruption(), onProgress });
  const letters = chosen(view.letters);
  const diagnoses = await diagnoser(target, options)(letters);
  return {
    deadLetterQueueUrl: queues.deadLetters.url,
    total: Math.max(totalIn(queues.deadLetters), view.letters.length),
    partial: view.partial,
    deadLetters: letters.map(({ groupId, body, attributes }, place) => ({
      groupId,
      ...(diagnoses[place] as Diagnosis),
      body,
      attributes: written(attributes) ?? {},
    })),
  };
}

/** A few lines for each letter, since an error and a body do not fit beside each other in a terminal. */
export function describeLetters({ deadLetters }: Listing, { full }: ListOptions): string[] {
  const width = Math.max(40, process.stdout.columns || 120) - LABEL_WIDTH;
  const field = (label: string, text: string): string =>
    `  ${label}`.padEnd(LABEL_WIDTH) + (full ? text : shortened(text, width));
  return deadLetters.flatMap(({ groupId, reason, attempts, at, error, messageId, attributes, body }) => [
    [groupId, reason, attempts !== null && counted(attempts, 'attempt'), toSecond(at)].filter(Boolean).join('  '),
    ...(full ? [field('id', messageId)] : []),
    ...(error === null ? [] : [field('error', error)]),
    ...(full && Object.keys(attributes).length > 0 ? [field('attrs', safeJson(attributes))] : []),
    field('body', body),
    '',
  ]);
}

export function whyPartial({ deadLetters }: Listing, queues: Queues, { max = DEFAULT_MAX }: ListOptions): string {
  if (deadLetters.length === max) return `The view is partial: it stops at ${max}, which --max changes.`;
  if (queues.deadLetters.inFlight > 0) return 'The view is partial: some are in flight, held by another reader.';
  return 'The view is partial: SQS shows only the first ten of a group.';
}

const toSecond = (time: string): string => time.replace(/\.\d+Z/, 'Z');
