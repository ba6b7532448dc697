import { refuse } from './checks.js';

// A layer or a second bundle can hold its own copy of the class, which `instanceof` would not know.
const RETRY_LATER = Symbol.for('sqs-unjam.RetryLater');

/** Throw it to have the message wait, with its group, and run again without spending an attempt. */
export class RetryLater extends Error {
  override readonly name = 'RetryLater';
  readonly seconds: number;

  constructor(seconds: number, options?: { readonly cause?: unknown }) {
    if (typeof seconds !== 'number' || !(seconds >= 0)) refuse("RetryLater's wait", seconds, 'seconds, 0 or more');
    super(`asked to run again in ${seconds} s`, options);
    this.seconds = seconds;
    Object.defineProperty(this, RETRY_LATER, { value: true });
  }
}

export function isRetryLater(error: unknown): error is RetryLater {
  return typeof error === 'object' && error !== null && RETRY_LATER in error;
}

/** The reason with which `signal` aborts, and the error that rules see when an attempt runs out of time. */
export class MessageTimeout extends Error {
  override readonly name = 'MessageTimeout';
}

/** Dead-letters the message at once as `invalid-body`. Throw it from `parse` when no retry could mend the body. */
export class InvalidBody extends Error {
  override readonly name = 'InvalidBody';
  /** Words that may quote the body, such as a schema's own. They go with the dead letter and not into the log. */
  readonly detail: string | undefined;

  constructor(message: string, detail?: string) {
    super(message);
    this.detail = detail;
  }
}
