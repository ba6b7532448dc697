import type { Backlog, Pending } from './backlog.js';
import { type OutgoingMessage, prepare } from './message.js';
import { type Failure, SendError } from './send-error.js';

export interface SendOptions {
  /** Stops sending. Calls under way get two seconds to be answered, and `send` throws a `SendError`. */
  readonly signal?: AbortSignal | undefined;
  /** Told the running total after each call. */
  readonly onProgress?: (sent: number) => void;
  /** Told the place in the input, from 0, of each message that SQS accepts, before its follower leaves. */
  readonly onSent?: ((index: number) => void) | undefined;
  /** Takes each unsent message in place of `SendError.unsent`, which keeps memory bounded when a group stops. */
  readonly onUnsent?: (message: OutgoingMessage) => void;
}

/** Accounts for every message that is read: it is in the backlog, or sent, or unsent. */
export class Tally {
  read = 0;
  /** No more calls may start. */
  halted = false;
  #sent = 0;
  #cause: unknown;
  readonly #failed = new Map<string, Failure>();
  readonly #unsent: OutgoingMessage[] = [];

  constructor(
    private readonly backlog: Backlog,
    private readonly options: SendOptions,
  ) {}

  /**
   * Takes the next message of the input. An invalid one stops its group only after the messages before it have had
   * their turn: until then it is not taken, and the answer is false.
   */
  admit(message: OutgoingMessage): boolean {
    const groupId = String(message?.groupId);
    const prepared = prepare(message);
    if (this.#failed.has(groupId)) {
      this.#leave('wire' in prepared ? prepared.wire : message);
    } else if ('wire' in prepared) {
      this.backlog.add(this.read, prepared.wire);
    } else {
      if (this.backlog.has(groupId)) return false;
      const { code, message: reason } = prepared.problem;
      this.#failed.set(groupId, { index: this.read, groupId, code, reason, inDoubt: false });
      this.#leave(message);
    }
    this.read++;
    return true;
  }

  accepted(heads: readonly Pending[]): void {
    for (const head of heads) this.backlog.remove(head);
    this.#sent += heads.length;
    this.#haltIfThrows(() => {
      for (const { index } of heads) this.options.onSent?.(index);
      this.options.onProgress?.(this.#sent);
    });
  }

  stopGroup(head: Pending): void {
    const { index, message, trouble } = head;
    if (trouble) {
      const { code, message: reason } = trouble.problem;
      const inDoubt = trouble.inDoubtSince !== undefined;
      this.#failed.set(message.groupId, { index, groupId: message.groupId, code, reason, inDoubt });
    }
    for (const unsent of this.backlog.removeGroup(head)) this.#leave(unsent);
  }

  /** What was read before is still sent. */
  inputThrew(error: unknown): void {
    this.#cause ??= error ?? new Error('The input threw.');
  }

  halt(cause: unknown): void {
    this.#cause ??= cause;
    this.halted = true;
  }

  /** Call when no call is under way. `notAdmitted` is the rest of an array, or the last that an iterator gave. */
  close(notAdmitted: readonly OutgoingMessage[]): { sent: number } {
    for (const head of this.backlog.heads()) this.stopGroup(head);
    for (const message of notAdmitted) this.#leave(message);
    const [read, sent] = [this.read + notAdmitted.length, this.#sent];
    if (sent === read && this.#cause === undefined) return { sent };
    const failed = [...this.#failed.values()].sort((a, b) => a.index - b.index);
    throw new SendError({ read, sent, failed, unsent: this.#unsent, cause: this.#cause });
  }

  #leave(message: OutgoingMessage): void {
    const { onUnsent } = this.options;
    // Once `onUnsent` has thrown, the error keeps all the rest, so that their order holds.
    const taken = onUnsent && this.#unsent.length === 0 && this.#haltIfThrows(() => onUnsent(message));
    if (!taken) this.#unsent.push(message);
  }

  #haltIfThrows(callback: () => void): boolean {
    try {
      callback();
      return true;
    } catch (error) {
      this.halt(error);
      return false;
    }
  }
}
