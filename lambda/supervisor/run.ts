import { MessageTimeout } from '../core/errors.js';
import type { Platform } from '../core/platform.js';

export interface Aborted {
  /** It reached its own limit, or the invocation's deadline. */
  readonly kind: 'overran' | 'cut-short';
  readonly error: MessageTimeout;
  readonly startedAt: number;
  /** The event loop was busy for over a tenth of its time, with its own work or with another's. */
  readonly wasCrowded: boolean;
  /** It is still running. */
  readonly runaway: boolean;
}

export type Ending = { readonly kind: 'returned' } | { readonly kind: 'threw'; readonly error: unknown } | Aborted;

/** One call into the user's code, from its start to the `Ending` that it reports. */
export class Run {
  readonly startedAt: number;
  readonly abortAt: number;
  private hasEnded = false;
  private readonly kind: Aborted['kind'];
  private readonly idleAtStart: number;
  private controller: AbortController | undefined;
  private aborted: Aborted | undefined;
  private cancelGrace: (() => void) | undefined;

  constructor(
    private readonly platform: Platform,
    limitMs: number,
    until: number,
    private readonly report: (ending: Ending) => void,
  ) {
    this.startedAt = platform.clock.now();
    this.idleAtStart = platform.idleMs();
    this.kind = this.startedAt + limitMs <= until ? 'overran' : 'cut-short';
    this.abortAt = Math.max(Math.min(this.startedAt + limitMs, until), this.startedAt);
  }

  /** Made on demand: most runs never ask for it, and whether one did matters in `end`. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.aborted) this.controller.abort(this.aborted.error);
    return this.controller.signal;
  }

  get canBeAborted(): boolean {
    return !this.hasEnded && !this.aborted;
  }

  /** It is reported as a runaway unless it ends within `graceMs`. */
  abort(graceMs: number): void {
    const { abortAt, idleAtStart, kind, platform, startedAt } = this;
    const limit = kind === 'overran' ? 'messageTimeoutSeconds' : "the invocation's deadline";
    const error = new MessageTimeout(`still running after ${((abortAt - startedAt) / 1000).toFixed(1)} s, at ${limit}`);
    const busyMs = platform.clock.now() - startedAt - (platform.idleMs() - idleAtStart);
    const aborted = { kind, error, startedAt, wasCrowded: busyMs > (abortAt - startedAt) / 10, runaway: true };
    this.aborted = aborted;
    this.cancelGrace = platform.clock.after(graceMs, () => this.report(aborted));
    this.controller?.abort(error);
  }

  end(ending: Ending): void {
    this.hasEnded = true;
    this.cancelGrace?.();
    // Code that saw the abort may have returned with its job half done. Code that never looked has finished.
    this.report(this.aborted && this.controller ? { ...this.aborted, runaway: false } : ending);
  }
}
