import { hash } from 'node:crypto';
import type { Clock } from '../../lambda/core/clock.js';
import { SQS } from '../../lambda/core/sqs.js';
import { problemWith } from '../sqs/validate.js';
import { type Accepted, DeduplicationWindow } from './deduplication.js';
import { Groups, type Slot } from './groups.js';
import {
  ACCOUNT_ID,
  type Departure,
  type NewMessage,
  type QueuedMessage,
  type QueueEvent,
  REGION,
  type ReceivedMessage,
} from './message.js';
import { checked, type QueueAttributes, SQS_DEFAULTS } from './settings.js';
import { checkRange, invalidParameter, SqsError } from './sqs-error.js';

export interface QueueSettings extends QueueAttributes {
  readonly redrive?: { readonly deadLetterQueue: FifoQueue; readonly maxReceiveCount: number };
}

const HANDLE = /^(?<queue>[^/]+)\/(?<id>[\da-f-]{36})\/(?<receive>\d+)$/;

/**
 * A model of an SQS FIFO queue. It is synchronous and sets no timers: each call first catches up with the clock.
 * What SQS would refuse, it refuses with an `SqsError`. Where AWS documents nothing, it takes the harsher reading.
 */
export class FifoQueue {
  readonly arn: string;
  readonly createdAt: number;
  private current: QueueSettings;
  private sequence = 0;
  private readonly idPrefix: string;
  private readonly groups = new Groups();
  private readonly window = new DeduplicationWindow();
  /** The messages that have a receipt handle, by id. */
  private readonly received = new Map<string, Slot>();
  private readonly observers = new Set<(event: QueueEvent) => void>();

  constructor(
    readonly name: string,
    readonly clock: Clock,
    settings: Partial<QueueSettings> = {},
  ) {
    if (!/^[\w-]{1,75}\.fifo$/.test(name)) {
      throw invalidParameter('QueueName', name, 'Use up to 75 letters, digits, hyphens or underscores, then ".fifo".');
    }
    this.current = checked({ ...SQS_DEFAULTS, ...settings });
    this.arn = `arn:aws:sqs:${REGION}:${ACCOUNT_ID}:${name}`;
    this.createdAt = clock.now();
    // Ids look like SQS's but are not random, so that a seeded simulation repeats exactly.
    this.idPrefix = `${hash('md5', name + this.createdAt).slice(0, 8)}-0000-4000-8000-`;
  }

  get settings(): QueueSettings {
    return this.current;
  }

  configure(changes: Partial<QueueSettings>): void {
    this.catchUp();
    this.current = checked({ ...this.current, ...changes });
  }

  /** Observers are called in the middle of an operation, so they must not call the queue. Returns the way to stop. */
  observe(observer: (event: QueueEvent) => void): () => void {
    this.observers.add(observer);
    return () => this.observers.delete(observer);
  }

  /** A duplicate is dropped, and answered with the first copy's id. */
  send(message: NewMessage): Accepted {
    const problem = problemWith(message);
    if (problem) throw new SqsError(problem.code, problem.message);
    const { groupId, body, attributes = {} } = message;
    const deduplicationId = this.deduplicationIdOf(message);
    const key = this.current.deduplicationScope === 'queue' ? deduplicationId : `${groupId} ${deduplicationId}`;
    return this.window.once(key, this.catchUp(), () => {
      const id = this.idPrefix + (this.sequence + 1).toString(16).padStart(12, '0');
      return this.enqueue({ id, groupId, body, deduplicationId, attributes, receiveCount: 0 });
    });
  }

  deduplicationIdOf({ deduplicationId, body }: NewMessage): string {
    if (deduplicationId !== undefined) return deduplicationId;
    if (this.current.contentBasedDeduplication) return hash('sha256', body);
    throw new SqsError(
      'InvalidParameterValue',
      'The queue should either have ContentBasedDeduplication enabled or MessageDeduplicationId provided explicitly',
    );
  }

  /** Takes the visible prefix of the oldest open group, then fills up from the next. */
  receive(max: number, visibilitySeconds = this.current.visibilityTimeoutSeconds): ReceivedMessage[] {
    checkRange('MaxNumberOfMessages', max, 1, SQS.batchEntries);
    checkRange('VisibilityTimeout', visibilitySeconds, 0, SQS.visibilitySeconds);
    const now = this.catchUp();
    const batch: ReceivedMessage[] = [];
    let slot = this.groups.receivable;
    while (slot && batch.length < max) {
      const follower = this.groups.behind(slot);
      if (!this.redrive(slot, now)) batch.push(this.deliver(slot, now, visibilitySeconds));
      slot = follower && !follower.hidden ? follower : this.groups.receivable;
    }
    return batch;
  }

  /** Deleting a message that is gone already is no error. Deleting one whose visibility has lapsed is. */
  delete(receiptHandle: string): void {
    const now = this.catchUp();
    const slot = this.slotOf(receiptHandle);
    if (slot) this.remove(slot, 'deleted', now);
  }

  changeVisibility(receiptHandle: string, seconds: number): void {
    checkRange('VisibilityTimeout', seconds, 0, SQS.visibilitySeconds);
    const now = this.catchUp();
    const slot = this.slotOf(receiptHandle, this.current.oldHandlesWork);
    if (!slot) throw invalidParameter('ReceiptHandle', receiptHandle, 'Reason: Message does not exist.');
    const until = now + seconds * 1000;
    if (until > slot.receivedAt + SQS.visibilitySeconds * 1000) {
      const reason = `Reason: Total VisibilityTimeout for the message is beyond the limit [${SQS.visibilitySeconds} seconds].`;
      throw invalidParameter('VisibilityTimeout', seconds, reason);
    }
    this.groups.hide(slot, until);
    this.emit('visibility-changed', slot.message, now);
  }

  purge(): void {
    const now = this.catchUp();
    while (this.groups.oldest) this.remove(this.groups.oldest, 'purged', now);
  }

  /** As on SQS, `visible` includes the messages that wait behind one in flight. */
  counts(): { visible: number; inFlight: number } {
    this.catchUp();
    return { visible: this.groups.size - this.groups.inFlight, inFlight: this.groups.inFlight };
  }

  /** The first message of each group within SQS's look-ahead. */
  heads(): Iterable<QueuedMessage> {
    this.catchUp();
    return this.groups.heads();
  }

  /** Now, if a receive would find something; else when one may, or a message expires; `undefined` when empty. */
  nextChangeAt(): number | undefined {
    const now = this.catchUp();
    const { oldest, receivable, nextRevealAt } = this.groups;
    if (!oldest) return undefined;
    return receivable ? now : Math.min(nextRevealAt, this.expiryOf(oldest));
  }

  private enqueue(arrival: Omit<QueuedMessage, 'sequence' | 'sentAt'>): QueuedMessage {
    const message = { ...arrival, sequence: ++this.sequence, sentAt: this.clock.now() };
    this.groups.add(message);
    this.emit('sent', message, message.sentAt);
    return message;
  }

  private deliver(slot: Slot, now: number, visibilitySeconds: number): ReceivedMessage {
    const { id, receiveCount, firstReceivedAt = now } = slot.message;
    slot.message = { ...slot.message, receiveCount: receiveCount + 1, firstReceivedAt };
    slot.receivedAt = now;
    this.received.set(id, slot);
    this.groups.hide(slot, now + visibilitySeconds * 1000);
    this.emit('received', slot.message, now);
    return { ...slot.message, receiptHandle: `${this.name}/${id}/${receiveCount + 1}` };
  }

  /** The receive that would pass `maxReceiveCount` moves the message instead. It keeps its id and its count. */
  private redrive(slot: Slot, now: number): boolean {
    const { message } = slot;
    const { redrive } = this.current;
    if (!redrive || message.receiveCount < redrive.maxReceiveCount) return false;
    redrive.deadLetterQueue.enqueue({ ...message, deduplicationId: message.id, sourceArn: this.arn });
    this.remove(slot, 'moved', now);
    return true;
  }

  /** The message that was received with this handle, or `undefined` if it has left the queue. */
  private slotOf(receiptHandle: string, mayBeOld = false): Slot | undefined {
    const { queue, id = '', receive } = HANDLE.exec(receiptHandle)?.groups ?? {};
    if (queue !== this.name) {
      throw new SqsError('ReceiptHandleIsInvalid', `"${receiptHandle}" is not a valid receipt handle for this queue.`);
    }
    const slot = this.received.get(id);
    if (!slot || mayBeOld || (slot.hidden && slot.message.receiveCount === Number(receive))) return slot;
    throw invalidParameter('ReceiptHandle', receiptHandle, 'Reason: The receipt handle has expired.');
  }

  private remove(slot: Slot, departure: Departure, at: number): void {
    this.groups.remove(slot);
    this.received.delete(slot.message.id);
    this.emit(departure, slot.message, at);
  }

  private catchUp(): number {
    const now = this.clock.now();
    for (let slot = this.groups.oldest; slot && this.expiryOf(slot) <= now; slot = this.groups.oldest) {
      this.remove(slot, 'expired', this.expiryOf(slot));
    }
    this.groups.revealDue(now);
    return now;
  }

  private expiryOf(slot: Slot): number {
    return slot.message.sentAt + this.current.retentionSeconds * 1000;
  }

  private emit(type: QueueEvent['type'], message: QueuedMessage, at: number): void {
    for (const observer of this.observers) observer({ type, message, at });
  }
}
