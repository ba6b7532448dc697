import { isRetryLater } from '../core/errors.js';
import type { History } from '../core/history.js';
import { causeChain, orElse } from '../core/thrown.js';
import type { Reason } from '../core/verdict.js';
import type { Room } from './budget.js';
import type { Policy } from './policy.js';
import { firstMatch } from './rules.js';
import { type Attempts, waitAfter } from './schedule.js';

export interface Failure {
  readonly kind: 'threw' | 'timed-out' | 'invalid-body';
  readonly error: unknown;
}

/** "Attempt 2 of 3", under the rule that applied. */
export interface Count {
  readonly attempt: number;
  readonly attempts: Attempts;
}

type Action =
  | { readonly action: 'retry' | 'postpone'; readonly waitSeconds: number }
  | { readonly action: 'discard' }
  | { readonly action: 'dead-letter'; readonly reason: Reason };

/** What to do about a failure, and the history with that failure counted. */
type Decision = Action & Count & { readonly history: History };

/** One crash proves nothing: a neighbour's stray promise, or an end that could not be recorded, looks the same. */
const CRASHES_THAT_CONVICT = 2;

/** `chance` is a random number from 0 to 1. Faults in the user's predicates and wait functions go to `mistakes`. */
export function decide(
  policy: Policy,
  before: History,
  { kind, error }: Failure,
  room: Room,
  chance: number,
  mistakes: Set<string>,
): Decision {
  const later = causeChain(error).find((link) => orElse(() => isRetryLater(link), false));
  const rule = kind === 'invalid-body' || later ? undefined : firstMatch(policy.rules, error, mistakes);
  const treatment = rule ?? policy.otherwise;
  const { counter, attempts } = treatment;
  const attempt = (before.failures[counter] ?? 0) + 1;
  const history = later
    ? { ...before, postponed: before.postponed + 1 }
    : { ...before, attempts: before.attempts + 1, failures: { ...before.failures, [counter]: attempt } };

  const retry = (action: 'retry' | 'postpone', seconds: number): Action => {
    const reason = limitReached(policy, history, room, action === 'postpone' || attempts === 'unlimited');
    return reason ? deadLetterFor(reason) : { action, waitSeconds: Math.min(seconds, room.longestWaitSeconds) };
  };
  const choose = (): Action => {
    if (isRetryLater(later)) return retry('postpone', Math.ceil(later.seconds));
    if (kind === 'invalid-body') return deadLetterFor(kind);
    if (rule?.action === 'dead-letter') return deadLetterFor('rule');
    if (rule?.action === 'discard') return { action: 'discard' };
    if (!isSpent(attempt, attempts)) return retry('retry', waitAfter(treatment, attempt, error, chance, mistakes));
    if (treatment.whenExhausted === 'discard') return { action: 'discard' };
    return deadLetterFor(kind === 'timed-out' ? kind : 'attempts-exhausted');
  };
  return { ...choose(), attempt, attempts, history };
}

/** For a message that started alone and never ended. Without a `reason`, it runs again. */
export function decideCrash(
  policy: Policy,
  { started: _, ...before }: History,
  room: Room,
): Count & { readonly history: History; readonly reason?: Reason } {
  const { counter, attempts } = policy.otherwise;
  const crashes = (before.crashes ?? 0) + 1;
  // It takes two crashes to convict, so the last attempt can be made twice.
  const attempt = Math.min((before.failures[counter] ?? 0) + crashes, attempts === 'unlimited' ? Infinity : attempts);
  const history = { ...before, crashes, attempts: before.attempts + 1 };
  if (crashes < CRASHES_THAT_CONVICT) return { attempt, attempts, history };
  const reason = isSpent(attempt, attempts) ? 'crashed' : limitReached(policy, history, room, attempts === 'unlimited');
  return { attempt, attempts, history, reason };
}

/** The history once a run has ended without a crash. A lone crash before it is forgiven; a row of them stays spent. */
export function survived({ otherwise: { counter } }: Policy, history: History): History {
  const { started: _, crashes, ...rest } = history;
  if (crashes === undefined) return rest;
  const spent = (rest.failures[counter] ?? 0) + (crashes < CRASHES_THAT_CONVICT ? 0 : crashes);
  return { ...rest, crashes: 0, failures: { ...rest.failures, [counter]: spent } };
}

function deadLetterFor(reason: Reason): Action {
  return { action: 'dead-letter', reason };
}

function isSpent(attempt: number, attempts: Attempts): boolean {
  return attempts !== 'unlimited' && attempt >= attempts;
}

/** Open-ended retries stop early for their followers' sake, but not before they have had a message's usual runs. */
function limitReached(policy: Policy, history: History, room: Room, openEnded: boolean): Reason | undefined {
  const yields = openEnded && history.attempts + history.postponed >= policy.runs;
  const limits = ['backstop', 'retention'] as const;
  return limits.find((limit) => room[limit] === 'none' || (yields && room[limit] === 'low'));
}
