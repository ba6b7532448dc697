import { quoted } from '../sqs/validate.js';
import { type FileMessage, messageLine } from './format.js';
import { LineError } from './line-error.js';
import { fingerprintOf, hashOf } from './repeats.js';

/**
 * Finds the copies of a message that was saved more than once. A receive leaves its messages in the queue, so the next
 * one shows them again; so do two events of a retried batch, and two drains of which the first was cut short.
 */
export class Copies {
  count = 0;
  readonly #first = new Map<string, { readonly line: number; readonly fingerprint: number }>();

  /** Whether an earlier message had this one's id. Throws if the two differ, since only the user knows which is meant. */
  isCopy(message: FileMessage): boolean {
    const id = message.messageId ?? (message.deadLetter as { messageId?: unknown } | undefined)?.messageId;
    if (typeof id !== 'string' || id === '') return false;
    const { line, groupId, body, attributes } = message;
    const fingerprint = fingerprintOf(hashOf(messageLine({ groupId, body, attributes })));
    const first = this.#first.get(id);
    if (!first) {
      this.#first.set(id, { line, fingerprint });
      return false;
    }
    if (first.fingerprint !== fingerprint) {
      const problem = `Its MessageId ${quoted(id)} is also that of line ${first.line}, but the two messages differ.`;
      throw new LineError(line, `${problem} Delete one of them, or change its id to send both.`);
    }
    this.count++;
    return true;
  }
}
