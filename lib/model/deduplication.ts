import { SQS } from '../../lambda/core/sqs.js';
import { LinkedList } from './linked-list.js';

/** SQS answers a duplicate as it answered the first copy. */
export interface Accepted {
  readonly id: string;
  readonly sequence: number;
}

/** The deduplication ids of the last five minutes. Deleting a message does not free its id. */
export class DeduplicationWindow {
  private readonly byKey = new Map<string, Accepted>();
  private readonly byAge = new LinkedList<{ readonly key: string; readonly until: number }>();

  /** What was accepted under `key`, or else what `accept` returns. */
  once(key: string, now: number, accept: () => Accepted): Accepted {
    for (let oldest = this.byAge.first; oldest && oldest.until <= now; oldest = this.byAge.first) {
      this.byKey.delete(oldest.key);
      this.byAge.remove(oldest);
    }
    const earlier = this.byKey.get(key);
    if (earlier) return earlier;
    const { id, sequence } = accept();
    const accepted = { id, sequence };
    this.byKey.set(key, accepted);
    this.byAge.push({ key, until: now + SQS.deduplicationSeconds * 1000 });
    return accepted;
  }
}
