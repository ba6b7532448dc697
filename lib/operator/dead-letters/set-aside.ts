import type { Leases } from './leases.js';
import type { Queues } from './queues.js';
import { type Front, wasCounted } from './selection.js';

/** What a receive is taken to cost at the least. */
const RECEIVE_MS = 25;
const KEPT_FOR_SEARCHES = 4;
const TURN_MS = 200;

/**
 * The groups that a run has nothing to take from. SQS cannot be asked for one group, so they have to stay leased for
 * it to offer the others. But another operator may want them, so they are released again and again.
 *
 * Each release means receiving them all once more. To keep that a fixed share of the work, they are kept for four times
 * as long as that takes: 100 ms for one other group, and 2 s for twenty that take a receive each.
 */
export class SetAside {
  /** How many of the letters are in the count that the run began with. */
  counted = 0;
  /** Some of the groups may have more letters than these. */
  hidesMore = false;
  #ids: string[] = [];
  #since = 0;
  #searchMs = 0;

  constructor(
    private readonly queues: Queues,
    private readonly leases: Leases,
  ) {}

  /** `ms` is how long it took to receive them. */
  add(fronts: readonly Front[], ms: number): void {
    if (fronts.length === 0) return;
    if (this.#ids.length === 0) this.#since = this.queues.clock.now();
    const letters = fronts.flatMap(({ letters }) => letters);
    this.#ids.push(...letters.map(({ id }) => id));
    this.counted += letters.filter((letter) => wasCounted(this.queues, letter)).length;
    this.hidesMore ||= fronts.some(({ shows }) => shows !== 'all');
    this.#searchMs += Math.max(ms, RECEIVE_MS);
  }

  /** Returns how long to pause, which is another run's chance to receive them. */
  async releaseIfDue(): Promise<number> {
    const keptMs = this.queues.clock.now() - this.#since;
    return keptMs > KEPT_FOR_SEARCHES * this.#searchMs ? this.#release(this.#searchMs) : 0;
  }

  /**
   * Two runs can each wait for what the other has set aside. So each tosses a coin: it keeps its groups and looks again
   * soon, or releases them and pauses for long enough that the other can receive them all. Returns the pause, which
   * grows with the wait, since a run that was killed takes no turns.
   */
  async takeTurns(waitedMs: number): Promise<number> {
    if (this.#ids.length === 0) return 0;
    const turnMs = (TURN_MS + 2 * this.#searchMs + waitedMs / 10) * (1 + Math.random());
    return Math.random() < 0.5 ? this.#release(turnMs) : turnMs / 4;
  }

  async #release(pauseMs: number): Promise<number> {
    const letters = this.#ids.splice(0).map((id) => ({ id }));
    if (letters.length === 0) return 0;
    this.counted = 0;
    this.hidesMore = false;
    this.#searchMs = 0;
    await this.leases.release(letters);
    return pauseMs;
  }
}
