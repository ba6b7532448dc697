import type { Abortable } from '../core/user-code.js';

/** One call's signal. It is made only if the user's code asks for it, which tells us that the code may heed it. */
export class LazySignal implements Abortable {
  private controller: AbortController | undefined;
  private reason: Error | undefined;

  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.reason) this.controller.abort(this.reason);
    return this.controller.signal;
  }

  get wasAskedFor(): boolean {
    return this.controller !== undefined;
  }

  abort(reason: Error): void {
    this.reason = reason;
    this.controller?.abort(reason);
  }
}
