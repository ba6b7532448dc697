import { messageBytes, SQS } from '../../lambda/core/sqs.js';
import type { Problem } from '../sqs/validate.js';
import type { WireMessage } from './message.js';

/** How far the input is read ahead. Each message also counts for its bookkeeping, which bounds their number. */
const READ_AHEAD_BYTES = 8 * 1024 * 1024;
const BOOKKEEPING_BYTES = 768;

export interface Entry {
  /** Its place in the input, from 0. */
  readonly index: number;
  readonly message: WireMessage;
  readonly bytes: number;
  follower?: Entry;
  trouble?: Trouble;
}

/** What has happened to a message whose first call did not go through. */
export interface Trouble {
  problem: Problem;
  refusals: number;
  firstRefusedAt?: number;
  /** When a call began that SQS may have accepted without our hearing of it. */
  inDoubtSince?: number;
  /** It was in a call that SQS refused as a whole for the fault of one message. */
  alone?: boolean;
}

/** Messages that are read and not yet sent. Only a group's first one, its head, is ever offered for a call. */
export class Backlog {
  readonly #groups = new Map<string, { head: Entry; last: Entry }>();
  readonly #retries = new Set<Entry>();
  readonly #fresh = new Set<Entry>();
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

  heads(): Entry[] {
    return Array.from(this.#groups.values(), ({ head }) => head);
  }

  add(index: number, message: WireMessage): void {
    const entry: Entry = { index, message, bytes: messageBytes(message.body, message.attributes) };
    this.#weight += entry.bytes + BOOKKEEPING_BYTES;
    const group = this.#groups.get(message.groupId);
    if (group) {
      group.last.follower = entry;
      group.last = entry;
    } else {
      this.#groups.set(message.groupId, { head: entry, last: entry });
      this.#fresh.add(entry);
    }
  }

  /** The heads that fit in the next call, retries first, and whether more would have fitted. */
  nextCall(): { entries: Entry[]; hasRoom: boolean } {
    const entries: Entry[] = [];
    let bytes = 0;
    for (const offered of [this.#retries, this.#fresh]) {
      for (const entry of offered) {
        if (entry.trouble?.alone) return { entries: [entry], hasRoom: false };
        bytes += entry.bytes;
        if (bytes > SQS.messageBytes || entries.push(entry) === SQS.batchEntries) return { entries, hasRoom: false };
      }
    }
    return { entries, hasRoom: true };
  }

  /** Stops offering a head, which holds its followers back until it is removed or offered again. */
  take(head: Entry): void {
    this.#retries.delete(head);
    this.#fresh.delete(head);
  }

  offerAgain(head: Entry): void {
    this.#retries.add(head);
  }

  /** Lets the head's follower take its place. */
  remove(head: Entry): void {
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
  removeGroup(head: Entry): WireMessage[] {
    const messages: WireMessage[] = [];
    for (let entry: Entry | undefined = head; entry; entry = entry.follower) {
      this.remove(entry);
      messages.push(entry.message);
    }
    return messages;
  }
}
