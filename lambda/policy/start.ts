import type { History } from '../core/history.js';
import type { Decision, Turn } from './decision.js';

/** The next message is expected to take this many times as long as the longest so far. */
const CAUTION = 1.25;

/** The state of the invocation when a message's turn comes. */
export interface StartFacts extends Turn {
  readonly timeLeftMs: number;
  readonly longestRunMs: number;
  /** Runs under way in other lanes, and runaways. */
  readonly running: number;
  readonly isLastReceive: boolean;
  readonly ledgerHasFailed: boolean;
  /** It may be what crashed an earlier invocation. */
  readonly isUnexplained: boolean;
}

/** Whether a message runs now, and if not, what becomes of it instead. */
export function decideStart({ settled, verdict }: History, facts: StartFacts): Decision | 'run' {
  if (settled) return { outcome: 'acknowledge' };
  if (verdict) return { outcome: 'dead-letter', verdict };
  const why = reasonNotToStart(facts);
  return why ? { outcome: 'hand-back', why, nextRun: facts.isUnexplained ? 'still-isolated' : 'ordinary' } : 'run';
}

function reasonNotToStart(facts: StartFacts): string | undefined {
  if (facts.timeLeftMs <= 0) return 'the time is up';
  // Handing it back would give it to the backstop, so no precaution is worth it.
  if (facts.isLastReceive) return undefined;
  if (facts.running >= facts.lanes) return 'work that ignored its signal is still running in its place';
  // The message before it may still be on record as started, and would be blamed if this one crashed.
  if (facts.isolated && facts.ledgerHasFailed) return 'it could not run alone';
  if (!facts.first && facts.timeLeftMs <= facts.longestRunMs * CAUTION)
    return 'it is unlikely to finish in the time left';
  return undefined;
}
