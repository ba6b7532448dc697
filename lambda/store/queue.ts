import type { Delivery } from '../core/delivery.js';
import { forwardedTraceHeader } from '../core/trace-header.js';
import { type Verdict, withoutVerdict, withVerdict } from '../core/verdict.js';
import type { Calls } from './calls.js';

/**
 * AWS's pages differ on whether the 12 hours of visibility count from this receive or from the first. If it is the
 * first, a message that has waited that long is refused every change. Its handle is good, so it goes on with the
 * queue's own timeout; to treat that as a failure would keep it from ever running again.
 */
const PAST_TWELVE_HOURS = /beyond the limit/;

/** What one batch asks of SQS. */
export class BatchQueue {
  constructor(private readonly calls: Calls) {}

  /** Returns whether SQS confirmed it. */
  async sendDeadLetter(delivery: Delivery, verdict: Verdict, until: number): Promise<boolean> {
    const { id, groupId, body } = delivery;
    const sent = { ...verdict, queue: this.calls.platform.queueName };
    const attributes = withVerdict(body, withoutVerdict(delivery.attributes), sent);
    const traceHeader = forwardedTraceHeader(delivery.traceHeader);
    const failed = await this.calls.retryUntil(until, 'send-dead-letter', [delivery], ({ queue }, _, signal) =>
      queue.sendDeadLetter({ groupId, body, attributes, traceHeader, deduplicationId: id }, signal),
    );
    return failed.length === 0;
  }

  /** Hides each message until its time. Returns those for which that may have failed. */
  hide(visibleAt: ReadonlyMap<Delivery, number>, until: number): Promise<readonly Delivery[]> {
    return this.calls.retryUntil(
      until,
      'set-visibility',
      [...visibleAt.keys()],
      async ({ queue }, deliveries, signal) => {
        const now = this.calls.platform.clock.now();
        const changes = deliveries.map((delivery) => ({
          receiptHandle: delivery.receiptHandle,
          seconds: Math.max(Math.ceil(((visibleAt.get(delivery) ?? now) - now) / 1000), 0),
        }));
        const refused = await queue.changeVisibility(changes, signal);
        return new Map([...refused].filter(([, cause]) => !PAST_TWELVE_HOURS.test(cause)));
      },
    );
  }

  /** Returns the messages that may still be in the queue. */
  delete(all: readonly Delivery[], until: number): Promise<readonly Delivery[]> {
    return this.calls.retryUntil(until, 'delete', all, ({ queue }, some, signal) => queue.delete(some, signal));
  }
}
