import { followersOf, replaceIn } from '../core/delivery.js';
import type { BatchPlan } from '../policy/batch-plan.js';
import { decideBeforeRun } from '../policy/before-run.js';
import { isLastReceive } from '../policy/budget.js';
import type { Decision, Messages, Turn } from '../policy/outcomes.js';
import { attempt } from './attempt.js';
import type { HandBack } from './hand-back.js';
import type { Invocation, Uses } from './invocation.js';
import { settle } from './settle.js';
import { callShared, sharedCallFor } from './shared-call.js';

/** Runs the groups in lanes. A lane takes one group after another, and all lanes run at once. */
export async function runGroups(invocation: Invocation, plan: BatchPlan, hasPaused: boolean): Promise<HandBack[]> {
  const { consumer, memory } = invocation;
  const [isNormal, isWatched] = [plan.mode === 'normal', plan.mode === 'watched'];
  const lanes = Math.min(isNormal ? (consumer.options.concurrency ?? Infinity) : 1, memory.lanes, plan.groups.length);

  // A batch function gets all that it can in one call. The lanes then settle those messages, and run the rest.
  const sharedByAll = isNormal && !plan.mustReturn ? sharedCallFor(invocation, plan.groups) : undefined;
  const withResult = sharedByAll && (await callShared(invocation, sharedByAll));
  const toRun = (withResult ? plan.groups.map(withResult) : plan.groups).values();
  const handBacks: HandBack[] = [];

  /** Each group goes on in order until one of its messages is handed back, which takes its followers along. */
  const runLane = async (): Promise<void> => {
    let first = !sharedByAll;
    for (const group of toRun) {
      let rest: Messages | undefined = group;
      while (rest) {
        const turn = { isWatched, first, lanes, hasPaused };
        const instead = decideInsteadOfRun(invocation, plan, rest, turn);
        if (!instead) first = false;
        const shared: Messages | undefined = instead || isWatched ? undefined : sharedCallFor(invocation, [rest]);
        if (shared) {
          // That call either decides their fate or leaves them to run singly.
          rest = (await callShared(invocation, shared))(rest);
          continue;
        }
        const head = { ...rest[0], ...(instead ? { decision: instead } : await attempt(invocation, rest, turn)) };
        const result = await settle(invocation, replaceIn(rest, head), head.decision);
        if (result !== 'settled') handBacks.push(result);
        rest = result === 'settled' ? followersOf(rest) : undefined;
      }
    }
  };
  await Promise.all(Array.from({ length: lanes }, runLane));
  return handBacks;
}

/** For the first of `messages`, whose turn it is. Gives nothing if it runs. */
function decideInsteadOfRun(
  { deadline, ledger, platform, supervisor }: Uses<'deadline' | 'ledger' | 'platform' | 'supervisor'>,
  { mustReturn, unexplained }: BatchPlan,
  messages: Messages,
  turn: Turn,
): Decision | undefined {
  const [{ decision, groupId, history, receiveCount }] = messages;
  if (decision) return decision;
  return decideBeforeRun(history, {
    ...turn,
    // A message with fewer receives joined the group after the batch that came back unexplained.
    isUnexplained: unexplained.some(([one]) => one.groupId === groupId && one.receiveCount === receiveCount),
    timeLeftMs: deadline.workUntil - platform.clock.now(),
    longestRunMs: supervisor.longestMs,
    running: supervisor.running,
    isLastReceive: isLastReceive(messages, platform.limits),
    mustReturn,
    ledgerHasFailed: ledger.hasFailedToWrite,
  });
}
