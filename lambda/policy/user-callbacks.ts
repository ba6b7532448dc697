/** What went wrong in the user's small functions, for the log, and what each threw. */
export type Mistakes = Map<string, unknown>;

/**
 * Calls a predicate or a wait function of the user's. If it throws or returns a promise, that goes on the list of
 * `mistakes` and the answer is undefined. A promise is truthy, so an async predicate would otherwise match everything.
 */
export function ask(what: string, callback: () => unknown, mistakes: Mistakes): unknown {
  try {
    const answer = callback();
    if (typeof (answer as PromiseLike<unknown> | undefined)?.then !== 'function') return answer;
    Promise.resolve(answer).catch(() => {});
    mistakes.set(`${what} returned a promise and was ignored; it must be synchronous`, undefined);
  } catch (error) {
    mistakes.set(`${what} threw and was ignored`, error);
  }
  return undefined;
}
