import type { Deadline } from '../core/deadline.js';
import type { Delivery } from '../core/delivery.js';
import type { Abortable, HealthCheck } from '../core/user-code.js';
import type { Calls } from '../store/calls.js';
import type { Supervisor } from '../supervisor/supervisor.js';

const LONGEST_MS = 5_000;

/** `unanswered`: it was cut off early, for lack of time in the invocation. That says nothing about the dependency. */
export type Health = 'up' | 'down' | 'unanswered';

interface Surroundings {
  readonly calls: Calls;
  readonly deadline: Deadline;
  readonly supervisor: Supervisor;
}

/**
 * Asks the user's check on behalf of a message. Throwing, returning false and taking too long all mean "down". Too long
 * is 5 s, or with a short timeout a quarter of the invocation.
 */
export async function checkHealth(around: Surroundings, healthCheck: HealthCheck, { id }: Delivery): Promise<Health> {
  const { calls, deadline, supervisor } = around;
  const now = calls.platform.clock.now();
  const dueMs = Math.min(LONGEST_MS, (deadline.workUntil - deadline.startedAt) / 4);
  // The message's own write has to fit after it.
  const allowedMs = Math.min(dueMs, (deadline.recordUntil - now) / 2);

  let answer: unknown;
  const work = async ({ signal }: Abortable): Promise<void> => {
    answer = await healthCheck({ signal });
  };
  // `messageTimeoutSeconds` does not apply: a check that it cut off would pass for "down".
  const ending = await supervisor.run({ messageIds: [id] }, work, now + allowedMs, Infinity);
  calls.hasLostTime = true;
  if (ending.kind === 'timed-out' && allowedMs < dueMs) return 'unanswered';
  return ending.kind === 'returned' && answer !== false ? 'up' : 'down';
}
