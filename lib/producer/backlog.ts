import { messageBytes, SQS } from '../../lambda/core/sqs.js';
import type { Problem } from '../sqs/validate.js';
import type { WireMessage } from './message.js';

/** How far the input is read ahead. Each message counts 768 bytes extra, so tiny ones stop at about 11,000. */
const READ_AHEAD_BYTES = 8 * 1024 * 1024;
const BOOKKEEPING_BYTES = 768;

/** A message that was read from the input, and that SQS has not accepted yet. */
export interface Pending {
  /** Its place in the input, from 0. */
  readonly index: number;
  readonly message: WireMessage;
  readonly bytes: number;
  follower?: Pending;
  trouble?: Trouble;
}

/** What has happened to a message whose first call did not go through. */
export interface Trouble {
  problem: Problem;
  refusals: number;
  firstRefusedAt?: number;
  /** When a call began that SQS may have accepted without our hearing of it. */
  inDoubtSince?: number;
  /** SQS refused its whole call because of one message. Each is now sent alone, to find out which. */
  alone?: boolean;
}

/** Messages that are read and not yet sent. Only a group's first one, its head, is ever offered for a call. */
export class Backlog {
  readonly #groups = new Map<string, { head: Pending; last: Pending }>();
  readonly #retries = new Set<Pending>();
  readonly #fresh = new Set<Pending>();
  #weight = 0;

  get isEmpty(): boolean {
    return this.#groups.size === 0;
  }

  get isFull(): boolean {
    return this.#weight >= READ_AHEAD_BYTES;
  }

  has(groupId: string): boolean {
    return this.#groups.has(groupId);
  }

  heads(): Pending[] {
    return Array.from(this.#groups.values(), ({ head }) => head);
  }

  add(index: number, message: WireMessage): void {
    const pending: Pending = { index, message, bytes: messageBytes(message.body, message.attributes) };
    this.#weight += pending.bytes + BOOKKEEPING_BYTES;
    const group = this.#groups.get(message.groupId);
    if (group) {
      group.last.follower = pending;
      group.last = pending;
    } else {
      this.#groups.set(message.groupId, { head: pending, last: pending });
      this.#fresh.add(pending);
    }
  }

  /** The heads that fit in the next call, retries first, and whether more would have fitted. */
  nextCall(): { heads: Pending[]; hasRoom: boolean } {
    const heads: Pending[] = [];
    let bytes = 0;
    for (const offered of [this.#retries, this.#fresh]) {
      for (const pending of offered) {
        if (pending.trouble?.alone) return { heads: [pending], hasRoom: false };
        bytes += pending.bytes;
        if (bytes > SQS.messageBytes || heads.push(pending) === SQS.batchEntries) return { heads, hasRoom: false };
      }
    }
    return { heads, hasRoom: true };
  }

  /** Stops offering a head, which holds its followers back until it is removed or offered again. */
  take(head: Pending): void {
    this.#retries.delete(head);
    this.#fresh.delete(head);
  }

  offerAgain(head: Pending): void {
    this.#retries.add(head);
  }

  /** Lets the head's follower take its place. */
  remove(head: Pending): void {
    this.take(head);
    this.#weight -= head.bytes + BOOKKEEPING_BYTES;
    const group = this.#groups.get(head.message.groupId);
    if (group && head.follower) {
      group.head = head.follower;
      this.#fresh.add(head.follower);
    } else {
      this.#groups.delete(head.message.groupId);
    }
  }

  /** Removes a head with its followers, and returns their messages in order. */
  removeGroup(head: Pending): WireMessage[] {
    const messages: WireMessage[] = [];
    for (let pending: Pending | undefined = head; pending; pending = pending.follower) {
      this.remove(pending);
      messages.push(pending.message);
    }
    return messages;
  }
}
