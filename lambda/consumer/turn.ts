import { followersOf, replaceIn } from '../core/delivery.js';
import type { BatchPlan } from '../policy/batch-plan.js';
import { isLastReceive } from '../policy/budget.js';
import { decideUnderHold, isInQuestion } from '../policy/closed-groups.js';
import type { Decision, Messages, Turn } from '../policy/outcomes.js';
import { decideFromState, decideNotToStart, type StartFacts } from '../policy/whether-to-start.js';
import { attempt } from './attempt.js';
import { type HandBack, handBack, handBackAfterFault } from './hand-back.js';
import { type Invocation, situationOf } from './invocation.js';
import { protectRun, settleWithHold } from './keep-holds.js';
import { mustWaitForSlot } from './rate-limit.js';
import { settle } from './settle.js';
import { callShared, sharedCallFor } from './shared-call.js';

/** A group goes on in order until one of its messages is handed back, which takes its followers along. */
export interface AfterTurn {
  /** The messages that still get a turn. */
  readonly goesOn?: Messages;
  readonly handBack?: HandBack;
  /** The user's function was called. */
  readonly hasRun?: boolean;
}

/** It is the turn of the first of `messages`. */
export async function takeTurn(
  invocation: Invocation,
  plan: BatchPlan,
  messages: Messages,
  turn: Turn,
): Promise<AfterTurn> {
  const [head] = messages;
  const standing = invocation.holds.hasRead(head) ? invocation.holds.on(head) : undefined;
  const decided =
    head.decision ??
    decideFromState(head.tracking) ??
    (standing && isInQuestion(head, standing)
      ? decideUnderHold(situationOf(invocation, messages), head, standing)
      : undefined);
  if (decided) return endTurn(invocation, messages, decided);

  if (standing && !(await protectRun(invocation, messages)))
    return { handBack: handBackAfterFault(invocation, messages) };
  const notNow = decideNotToStart(startFacts(invocation, plan, messages, turn));
  if (notNow) return endTurn(invocation, messages, notNow);

  // A shared call either decides the fate of its messages or leaves them to run singly. Their turns come after it.
  const shared = turn.isWatched ? undefined : sharedCallFor(invocation, [messages]);
  if (shared) return { goesOn: (await callShared(invocation, shared))(messages), hasRun: true };

  const attempted = await attempt(invocation, messages, turn);
  // It got no slot. Its next turn finds that they are over, and hands it back.
  if (!attempted) return { goesOn: messages };
  const { tracking, decision } = attempted;
  const afterRun = tracking === head.tracking ? messages : replaceIn(messages, { ...head, tracking });
  const { goesOn, handBack } = await endTurn(invocation, afterRun, decision);
  return { goesOn, handBack, hasRun: true };
}

async function endTurn(invocation: Invocation, messages: Messages, decision: Decision): Promise<AfterTurn> {
  const result = await (invocation.holds.hasRead(messages[0]) ? settleWithHold : settle)(
    invocation,
    messages,
    decision,
  );
  if (result !== 'settled') return { handBack: result };
  // Even a settled message comes back while its run or hook is a runaway, so that no follower can overtake that work. On
  // its last receive the backstop then takes it, with any follower that is on its own last: a lesser harm than disorder.
  const isAtWork = decision.outcome !== 'succeed' && invocation.supervisor.runaways.has(messages[0].id);
  return isAtWork ? { handBack: handBack(invocation, messages) } : { goesOn: followersOf(messages) };
}

function startFacts(
  invocation: Invocation,
  { mustReturn, unexplained }: BatchPlan,
  messages: Messages,
  { first, isWatched, lanes }: Turn,
): StartFacts {
  const { deadline, ledger, platform, slots, supervisor } = invocation;
  const [{ groupId, receiveCount }] = messages;
  return {
    first,
    isWatched,
    lanes,
    // A message with fewer receives joined the group after the batch that came back unexplained.
    isUnexplained: unexplained.some(([one]) => one.groupId === groupId && one.receiveCount === receiveCount),
    timeLeftMs: deadline.workUntil - platform.clock.now(),
    longestRunMs: supervisor.longestMs,
    running: supervisor.running + (slots?.waiting ?? 0),
    mustWaitForSlot: mustWaitForSlot(invocation, messages),
    isLastReceive: isLastReceive(messages, platform.limits),
    mustReturn,
    ledgerHasFailed: ledger.hasFailedToWrite,
  };
}
