import { randomUUID } from 'node:crypto';
import {
  ChangeMessageVisibilityBatchCommand,
  DeleteMessageBatchCommand,
  ReceiveMessageCommand,
} from '@aws-sdk/client-sqs';
import { grouped } from '../grouped.js';
import { unthrottled } from '../throttle.js';
import { inBatches } from './batches.js';
import { type Letter, toLetter } from './letter.js';
import type { Queues } from './queues.js';

/** Short, because this is how long a run that is killed keeps the next one waiting. */
const FIRST_LEASE_SECONDS = 15;
/** For a letter that is still leased when its first lease runs low. Long, so that renewing many takes few calls. */
export const LONGEST_LEASE_SECONDS = 120;
const RENEW_WITHIN_MS = 8_000;
const CHECK_MS = 1_000;

interface Lease extends Pick<Letter, 'id' | 'groupId' | 'receiptHandle'> {
  until: number;
}

/**
 * The letters that this run has received and not yet deleted or released. A lease is a letter's visibility timeout.
 * While it lasts, SQS shows nobody that letter, or those behind it in its group.
 */
export class Leases {
  /** By message id. Bodies are not kept. */
  readonly #byId = new Map<string, Lease>();
  #renewal: Promise<unknown> | undefined;
  #cancelCheck: (() => void) | undefined;

  private constructor(private readonly queues: Queues) {}

  /** Keeps all that `use` receives in flight for as long as it runs, and then releases it, whatever happens. */
  static async open<T>(queues: Queues, use: (leases: Leases) => Promise<T>): Promise<T> {
    const leases = new Leases(queues);
    leases.#renew();
    const close = (): Promise<void> => {
      leases.#cancelCheck?.();
      return leases.release([...leases.#byId.values()]);
    };
    const result = await use(leases).catch(async (error) => {
      // The first error is the one to tell. What cannot be released comes back by itself.
      await close().catch(() => {});
      throw error;
    });
    await close();
    return result;
  }

  get size(): number {
    return this.#byId.size;
  }

  /** Only a receive that waits asks all of SQS's servers, so only its empty answer means that nothing is there. */
  async receive(most: number, { wait }: { wait: boolean }): Promise<Letter[]> {
    const until = this.queues.clock.now() + FIRST_LEASE_SECONDS * 1000;
    const command = new ReceiveMessageCommand({
      QueueUrl: this.queues.deadLetters.url,
      MaxNumberOfMessages: most,
      VisibilityTimeout: FIRST_LEASE_SECONDS,
      WaitTimeSeconds: wait ? 1 : 0,
      MessageAttributeNames: ['All'],
      MessageSystemAttributeNames: ['All'],
      // If the reply is lost, the SDK's retry gets the same messages.
      ReceiveRequestAttemptId: randomUUID(),
    });
    const { Messages = [] } = await unthrottled(this.queues.clock, () => this.queues.sqs.send(command));
    const letters = Messages.map(toLetter);
    for (const { id, groupId, receiptHandle } of letters) this.#byId.set(id, { id, groupId, receiptHandle, until });
    return letters;
  }

  async delete(letters: readonly Letter[]): Promise<void> {
    const [refusal] = await inBatches(this.queues.clock, this.#handlesOf(letters), (Entries) =>
      this.queues.sqs.send(new DeleteMessageBatchCommand({ QueueUrl: this.queues.deadLetters.url, Entries })),
    );
    if (refusal) throw new Error(`SQS did not delete a dead letter (${refusal.Code}): ${refusal.Message}`);
    for (const { id } of letters) this.#byId.delete(id);
  }

  async release(letters: readonly Pick<Letter, 'id'>[]): Promise<void> {
    if (letters.length === 0) return;
    const handles = this.#handlesOf(letters);
    for (const { id } of letters) this.#byId.delete(id);
    // A renewal that landed after the release would hide them again.
    await this.#renewal;
    await this.#hide(handles, 0);
  }

  /** By group. */
  #handlesOf(letters: readonly Pick<Letter, 'id'>[]): string[][] {
    const leases = letters.flatMap(({ id }) => this.#byId.get(id) ?? []);
    const groups = grouped(leases, ({ groupId }) => groupId).values();
    return [...groups].map((group) => group.map(({ receiptHandle }) => receiptHandle));
  }

  /** Renews the leases that run low, once a second. If that fails, the letters become visible again, still in order. */
  #renew(): void {
    this.#cancelCheck = this.queues.clock.after(CHECK_MS, () => this.#renew());
    if (this.#renewal) return;
    const now = this.queues.clock.now();
    const due = [...this.#byId.values()].filter(({ until }) => until - now < RENEW_WITHIN_MS);
    this.#renewal = this.#hide(this.#handlesOf(due), LONGEST_LEASE_SECONDS)
      .then(() => {
        for (const lease of due) lease.until = now + LONGEST_LEASE_SECONDS * 1000;
      })
      .catch(() => {})
      .finally(() => {
        this.#renewal = undefined;
      });
  }

  /** SQS refuses an entry whose lease has lapsed or whose message is gone, and neither needs anything more. */
  async #hide(handles: readonly string[][], VisibilityTimeout: number): Promise<void> {
    await inBatches(this.queues.clock, handles, (entries) => {
      const Entries = entries.map((entry) => ({ ...entry, VisibilityTimeout }));
      return this.queues.sqs.send(
        new ChangeMessageVisibilityBatchCommand({ QueueUrl: this.queues.deadLetters.url, Entries }),
      );
    });
  }
}
