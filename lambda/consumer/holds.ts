// Keeps each group's hold on record for as long as its message is unsettled. `policy/holds.ts` says what a hold means.

import { isLastReceive } from '../policy/budget.js';
import { holdBefore, holding, isLimit } from '../policy/holds.js';
import type { Decision, Messages, Tracked } from '../policy/outcomes.js';
import { handBackAfterFault } from './hand-back.js';
import type { Invocation, Uses } from './invocation.js';
import { type Result, settle } from './settle.js';

/**
 * A write that seems to fail can still land. Were the message to come back at once, succeed and find no row to clear,
 * that write would then close its group.
 */
const LATE_WRITE_SECONDS = 30;

/** Settles the first of `messages`. Its group's row is written before, and cleared after. */
export async function settleWithHold(invocation: Invocation, messages: Messages, decision: Decision): Promise<Result> {
  const { holds, platform } = invocation;
  const [head] = messages;
  if (!(await holds.set(head, holdBefore(decision, head, holds.on(head), platform.clock.now())))) {
    // A held message blocks its group in place meanwhile, and its next receive writes the row.
    if (decision.outcome === 'hold') await settle(invocation, messages, decision);
    return handBackAfterFault(invocation, messages, LATE_WRITE_SECONDS);
  }
  const result = await settle(invocation, messages, decision);
  const endsHold = result === 'settled' && holds.on(head)?.messageId === head.id && !isLimit(decision);
  if (!endsHold || (await holds.set(head, undefined))) return result;
  // Acknowledged now, it would leave its group closed. On its last receive the backstop would do that too.
  return isLastReceive(messages, platform.limits) ? result : handBackAfterFault(invocation, messages);
}

/** Writes the row of a hold that has none: its write failed, or an earlier release began it. Returns whether it has one. */
export async function protectHeld({ holds, platform }: Uses<'holds' | 'platform'>, group: Messages): Promise<boolean> {
  for (const message of group) {
    const { state } = message.history;
    if (state.name === 'held')
      return holds.set(message, holding(message, holds.on(message), state.verdict.error, platform.clock.now()));
  }
  return true;
}

/**
 * If a message crashes or runs out of time on its last receive, the backstop takes it before it can be held. So under
 * `'hold'` it gets the row beforehand, which its settling clears like any other.
 */
export async function protectLastReceive(
  { consumer, holds, platform }: Uses<'consumer' | 'holds' | 'platform'>,
  head: Tracked,
): Promise<void> {
  if (consumer.policy.otherwise.whenExhausted !== 'hold' || !isLastReceive([head], platform.limits)) return;
  if (head.history.state.name === 'settled') return;
  await holds.set(head, holding(head, holds.on(head), 'it was not settled on its last receive', platform.clock.now()));
}
