import { followersOf, replaceIn } from '../core/delivery.js';
import type { BatchPlan } from '../policy/batch-plan.js';
import { decideFromState, decideNotToStart } from '../policy/before-run.js';
import { isLastReceive } from '../policy/budget.js';
import { decideUnderHold } from '../policy/holds.js';
import type { Decided, Decision, Messages, Turn } from '../policy/outcomes.js';
import { attempt } from './attempt.js';
import { type HandBack, handBack } from './hand-back.js';
import { protectLastReceive, settleWithHold } from './holds.js';
import { type Invocation, situationOf } from './invocation.js';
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
        await protectLastReceive(invocation, rest[0]);
        const turn = { isWatched, first, lanes, hasPaused };
        const instead = decideInsteadOfRun(invocation, plan, rest, turn);
        if (!instead) first = false;
        const shared: Messages | undefined = instead || isWatched ? undefined : sharedCallFor(invocation, [rest]);
        if (shared) {
          // That call either decides their fate or leaves them to run singly.
          rest = (await callShared(invocation, shared))(rest);
          continue;
        }
        const { history, decision }: Decided = instead
          ? { ...rest[0], decision: instead }
          : await attempt(invocation, rest, turn);
        const result = await settleWithHold(invocation, replaceIn(rest, { ...rest[0], history }), decision);
        const back: HandBack | undefined = result === 'settled' ? forRunaway(invocation, rest, decision) : result;
        if (back) handBacks.push(back);
        rest = back ? undefined : followersOf(rest);
      }
    }
  };
  await Promise.all(Array.from({ length: lanes }, runLane));
  return handBacks;
}

/** For the first of `messages`, whose turn it is. Gives nothing if it runs. */
function decideInsteadOfRun(
  invocation: Invocation,
  plan: BatchPlan,
  messages: Messages,
  turn: Turn,
): Decision | undefined {
  const { deadline, holds, ledger, platform, supervisor } = invocation;
  const [head] = messages;
  const hold = holds.on(head);
  const onRecord =
    head.decision ??
    decideFromState(head.history) ??
    (hold && decideUnderHold(situationOf(invocation, messages), head, hold));
  return (
    onRecord ??
    decideNotToStart({
      ...turn,
      // A message with fewer receives joined the group after the batch that came back unexplained.
      isUnexplained: plan.unexplained.some(
        ([one]) => one.groupId === head.groupId && one.receiveCount === head.receiveCount,
      ),
      timeLeftMs: deadline.workUntil - platform.clock.now(),
      longestRunMs: supervisor.longestMs,
      running: supervisor.running,
      isLastReceive: isLastReceive(messages, platform.limits),
      mustReturn: plan.mustReturn,
      ledgerHasFailed: ledger.hasFailedToWrite,
    })
  );
}

/**
 * Even a settled message comes back while its run or hook is a runaway, so that no follower can overtake that work. On
 * its last receive the backstop then takes it, with any follower that is on its own last: a lesser harm than disorder.
 */
function forRunaway(invocation: Invocation, messages: Messages, { outcome }: Decision): HandBack | undefined {
  return outcome !== 'succeed' && invocation.supervisor.runaways.has(messages[0].id)
    ? handBack(invocation, messages)
    : undefined;
}
