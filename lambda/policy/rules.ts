import { type Checks, checkOptions, refuse } from '../core/checks.js';
import { causeChain } from '../core/thrown.js';
import { ask } from './callbacks.js';
import { SCHEDULE_CHECKS, type ScheduleOptions } from './schedule.js';

type ErrorClass = abstract new (...args: never[]) => object;
type Predicate = (error: unknown) => boolean;

/** An error class, a synchronous predicate, or a list of these. */
export type Matcher = ErrorClass | Predicate | readonly (ErrorClass | Predicate)[];

/** What is left out is as in the handler's own options. */
export interface RetryOptions extends ScheduleOptions {
  /**
   * What becomes of a message that fails the last of these attempts.
   * @default 'dead-letter'
   */
  readonly whenExhausted?: 'dead-letter' | 'discard';
}

export interface Rule {
  readonly action: 'retry' | 'discard' | 'dead-letter';
  /** As it would be written: `retryOn(Throttled)`. */
  readonly name: string;
  readonly matches: readonly Predicate[];
  readonly options: RetryOptions;
}

const RETRY_CHECKS: Checks<RetryOptions> = {
  ...SCHEDULE_CHECKS,
  whenExhausted: [(value) => value === 'dead-letter' || value === 'discard', "'dead-letter' or 'discard'"],
};

/** Retries these errors on a schedule and a counter of their own. */
export function retryOn(matcher: Matcher, options: RetryOptions = {}): Rule {
  checkOptions('retryOn', options, RETRY_CHECKS);
  return toRule('retry', 'retryOn', [matcher], options);
}

/** Acknowledges the message as if it had succeeded. It is logged, and kept nowhere. */
export function discardOn(...matchers: [Matcher, ...Matcher[]]): Rule {
  return toRule('discard', 'discardOn', matchers, {});
}

/** Dead-letters the message at once, whatever attempts it has left. */
export function deadLetterOn(...matchers: [Matcher, ...Matcher[]]): Rule {
  return toRule('dead-letter', 'deadLetterOn', matchers, {});
}

export function isRule(value: unknown): value is Rule {
  return Array.isArray((value as Rule | undefined)?.matches);
}

/** The first rule that matches the error or any of its causes. */
export function firstMatch<R extends Rule>(rules: readonly R[], error: unknown, mistakes: Set<string>): R | undefined {
  const chain = causeChain(error);
  return rules.find(({ name, matches }) =>
    chain.some((link) => matches.some((match) => ask(name, () => match(link), mistakes))),
  );
}

function toRule(action: Rule['action'], verb: string, given: readonly Matcher[], options: RetryOptions): Rule {
  const matchers = given.flat();
  if (matchers.length === 0)
    throw new TypeError(`${verb} was given nothing to match. Pass an error class or a predicate.`);
  const matches = matchers.map((matcher): Predicate => {
    if (typeof matcher !== 'function') refuse(`The matcher of ${verb}`, matcher, 'an error class or a predicate');
    return isClass(matcher) ? (error) => error instanceof matcher : matcher;
  });
  const names = matchers.map((matcher) => matcher.name || 'predicate');
  return { action, name: `${verb}(${names.join(', ')})`, matches, options };
}

/**
 * Classes and built-in constructors have a read-only `prototype`; classes compiled to ES5 only inherit from Error.
 * Calling a built-in one as a predicate would return an error object, which is truthy and so would match everything.
 */
function isClass(matcher: ErrorClass | Predicate): matcher is ErrorClass {
  const prototype = Object.getOwnPropertyDescriptor(matcher, 'prototype');
  return prototype !== undefined && (!prototype.writable || 'message' in Object(prototype.value));
}
