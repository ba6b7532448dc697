// What becomes of a message that is received while a wait is on its record.

import { currentWait, type History, withAllAttempts } from '../core/history.js';
import type { Instruction } from '../core/instruction.js';
import { holdOrLimit, toVerdict } from './charge.js';
import type { Decision, Situation } from './decision.js';

/** SQS's clock and ours may differ by this much. */
const SKEW_MS = 1_000;

/** A crash dropped its wait, or an operator woke it. */
export function isEarly({ wait }: History, now: number): boolean {
  return wait !== undefined && wait.until > now + SKEW_MS;
}

/**
 * A wake can hit a message that Lambda has received but not yet delivered, as under a throttle. If SQS honours the old
 * handle, two invocations get that message, on receives 5 and 6 say. The first to reach the ledger has it. Receive 6
 * then waits for the other's deadline, which this returns; receive 5 is `outdated`, and must leave it alone.
 */
export function takenUntil(
  { woken, handedBack }: History,
  receive: number,
  now: number,
): number | 'outdated' | undefined {
  if (Math.max(woken?.receive ?? 0, handedBack?.receive ?? 0) > receive) return 'outdated';
  return woken && woken.until > now ? woken.until + SKEW_MS : undefined;
}

/** For a message with no instruction to obey. Without a decision, it takes its turn as usual. */
export function decideWaiting(situation: Situation): Decision | undefined {
  const { budget, history, now } = situation;
  const [held, wait] = [history.held, currentWait(history)];
  if (!wait) return undefined;
  if (held) {
    const next = holdOrLimit(situation);
    if (typeof next === 'number') return { outcome: 'keep-waiting', wait, waitSeconds: next };
    return { outcome: 'dead-letter', verdict: toVerdict(situation, next, held.error, held.attempts) };
  }
  // Each return costs a receive. Where those or the days run low, an early run is the lesser harm.
  if (!isEarly(history, now) || budget.backstop !== 'plenty' || budget.retention === 'none') return undefined;
  const waitSeconds = Math.min(Math.ceil((wait.until - now) / 1000), budget.longestWaitSeconds);
  return waitSeconds > 0 ? { outcome: 'keep-waiting', wait, waitSeconds } : undefined;
}

/** The history once an operator's instruction is obeyed. A retry changes no count, unless the message was held. */
export function obey(situation: Situation, instruction: Instruction): History {
  const { held, ...history } = situation.history;
  const obeyed = { ...history, obeyed: instruction.version };
  if (instruction.action === 'retry')
    return held
      ? {
          ...withAllAttempts(obeyed),
          wait: obeyed.wait && { ...obeyed.wait, state: 'retrying' },
          excused: undefined,
          doubted: undefined,
          firstFailedAt: undefined,
        }
      : obeyed;
  const verdict = toVerdict(situation, 'skipped', history.wait?.error ?? 'none on record', history.attempts);
  return { ...obeyed, started: undefined, verdict };
}
