import { counted } from '../../lambda/core/text.js';
import { quoted } from '../sqs/validate.js';
import type { OutgoingMessage } from './message.js';

/** The message at which a group stopped. */
export interface Failure {
  /** Its place in the input, from 0. */
  readonly index: number;
  readonly groupId: string;
  /** SQS's error code, also when the message was refused before it was sent. */
  readonly code: string;
  readonly reason: string;
  /** A reply was lost, so SQS may have it. Sent again within five minutes of that call, it still arrives once. */
  readonly inDoubt: boolean;
}

interface Account {
  readonly read: number;
  readonly sent: number;
  readonly failed: readonly Failure[];
  readonly unsent: readonly OutgoingMessage[];
  readonly cause?: unknown;
}

const FAILURES_NAMED = 3;

/** Not everything was sent. It has a `cause` when all groups stopped, or when the input threw. */
export class SendError extends Error {
  override readonly name = 'SendError';
  /** How many messages were taken from the input. Each was sent or is unsent. */
  readonly read: number;
  readonly sent: number;
  readonly failed: readonly Failure[];
  /** The failed messages and their followers, each group in order, with the deduplication ids that were used. */
  declare readonly unsent: readonly OutgoingMessage[];

  constructor({ read, sent, failed, unsent, cause }: Account) {
    const lines = [
      `Sent ${sent.toLocaleString('en-US')} of the ${counted(read, 'message')} read.`,
      ...(cause === undefined ? [] : [`Stopped by ${String(cause)}`]),
      ...describeFailures(failed),
    ];
    super(lines.join('\n'), cause === undefined ? {} : { cause });
    this.read = read;
    this.sent = sent;
    this.failed = failed;
    // Not enumerable, so that logging the error does not log the bodies.
    Object.defineProperty(this, 'unsent', { value: unsent });
  }
}

export function describeFailures(
  failed: readonly Failure[],
  where = (index: number) => `message ${index + 1}`,
): string[] {
  const lines = failed
    .slice(0, FAILURES_NAMED)
    .map(
      ({ index, groupId, code, reason }) => `Group ${quoted(groupId)} stopped at ${where(index)} (${code}): ${reason}`,
    );
  const more = failed.length - lines.length;
  return more > 0 ? [...lines, `${counted(more, 'more group')} stopped.`] : lines;
}
