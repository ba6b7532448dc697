import type { Context } from 'aws-lambda';
import type { History } from '../core/history.js';
import type { Abortable, AttemptContext } from '../core/user-code.js';

/** The second argument of the user's function. */
export class RunContext implements AttemptContext {
  /** An own property, so that `{ ...context }` keeps it. One getter serves all, since V8 is slow to make one for each. */
  static readonly #SIGNAL: PropertyDescriptor = {
    enumerable: true,
    get(this: RunContext): AbortSignal {
      return this.#source.signal;
    },
  };

  declare readonly signal: AbortSignal;
  readonly attempt: number;
  readonly postponed: number;
  readonly spared: number;
  readonly #source: Abortable;

  constructor(
    history: History,
    readonly lambdaContext: Context,
    source: Abortable,
  ) {
    this.attempt = history.attempts + 1;
    this.postponed = history.postponed;
    this.spared = history.spared ?? 0;
    this.#source = source;
    Object.defineProperty(this, 'signal', RunContext.#SIGNAL);
  }
}
