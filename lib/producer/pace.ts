import { backOffMs } from '../../lambda/core/back-off.js';
import { realClock } from '../../lambda/core/clock.js';

/** How many calls may be under way: half as many after a failure, and slowly more again, as TCP does it. */
export class Pace {
  #allowed: number;
  #failures = 0;
  #slowedAt = 0;
  #pausedUntil = 0;
  #failingSince: number | undefined;

  constructor(private readonly most: number) {
    this.#allowed = most;
  }

  allows(callsUnderWay: number): boolean {
    return callsUnderWay + 1 <= this.#allowed;
  }

  get pauseMs(): number {
    return Math.max(0, this.#pausedUntil - realClock.now());
  }

  /** How long it is since calls began to fail, with none answered since. */
  get failingMs(): number {
    return realClock.now() - (this.#failingSince ?? realClock.now());
  }

  answered(): void {
    this.#failures = 0;
    this.#failingSince = undefined;
    this.#allowed = Math.min(this.most, this.#allowed + 1 / this.#allowed);
  }

  slowDown(callStartedAt: number): void {
    this.#failingSince ??= realClock.now();
    // Calls that were under way together failed for one cause.
    if (callStartedAt < this.#slowedAt) return;
    this.#slowedAt = realClock.now();
    this.#allowed = Math.max(1, this.#allowed / 2);
    this.#pausedUntil = this.#slowedAt + backOffMs(++this.#failures);
  }
}
