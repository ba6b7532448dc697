import { describe } from '../errors/index.js';

/**
 * Calls a predicate or a wait function of the user's. If it throws or returns a promise, that goes on the list of
 * `mistakes` and the answer is undefined. A promise is truthy, so an async predicate would otherwise match everything.
 */
export function ask(what: string, callback: () => unknown, mistakes: Set<string>): unknown {
  try {
    const answer = callback();
    if (typeof (answer as PromiseLike<unknown> | undefined)?.then !== 'function') return answer;
    Promise.resolve(answer).catch(() => {});
    mistakes.add(`${what} returned a promise and was ignored; it must be synchronous`);
  } catch (error) {
    mistakes.add(`${what} threw and was ignored: ${describe(error)}`);
  }
  return undefined;
}
