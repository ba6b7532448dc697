import { followersOf, type Group } from '../core/delivery.js';
import { isLastReceive } from '../policy/budget.js';
import type { Turn } from '../policy/decision.js';
import type { RecoveryPlan } from '../policy/recovery.js';
import { decideStart, type StartFacts } from '../policy/start.js';
import { attempt } from './attempt.js';
import type { HandBack } from './hand-back.js';
import type { Invocation } from './invocation.js';
import { settle } from './settle.js';

/** Runs the groups in lanes. A lane takes one group after another, and all lanes run at once. */
export async function runGroups(
  invocation: Invocation,
  groups: readonly Group[],
  plan: RecoveryPlan,
): Promise<HandBack[]> {
  const lanes = Math.min(plan.isolated ? 1 : (invocation.options.concurrency ?? groups.length), groups.length);
  const toRun = groups.values();
  const handBacks = await Promise.all(Array.from({ length: lanes }, () => runLane(invocation, toRun, plan, lanes)));
  return handBacks.flat();
}

/** Each group goes on in order until one of its messages is handed back, which takes its followers along. */
async function runLane(
  invocation: Invocation,
  toRun: Iterable<Group>,
  plan: RecoveryPlan,
  lanes: number,
): Promise<HandBack[]> {
  const handBacks: HandBack[] = [];
  let first = true;
  for (const group of toRun) {
    for (let rest: Group | undefined = group; rest; rest = followersOf(rest)) {
      const turn = { isolated: plan.isolated, first, lanes };
      // A message with fewer receives joined the group after the batch that came back unexplained.
      const isUnexplained = plan.unexplained.includes(group) && rest[0].receiveCount === group[0].receiveCount;
      const start =
        plan.decided.get(rest[0]) ??
        decideStart(invocation.ledger.historyOf(rest[0]), startFacts(invocation, rest, turn, isUnexplained));
      if (start === 'run') first = false;
      const result = await (start === 'run' ? attempt(invocation, rest, turn) : settle(invocation, rest, start));
      if (result === 'settled') continue;
      handBacks.push(result);
      break;
    }
  }
  return handBacks;
}

function startFacts(invocation: Invocation, messages: Group, turn: Turn, isUnexplained: boolean): StartFacts {
  const { deadline, ledger, platform, supervisor } = invocation;
  return {
    ...turn,
    isUnexplained,
    timeLeftMs: deadline.workUntil - platform.clock.now(),
    longestRunMs: supervisor.longestMs,
    running: supervisor.running,
    isLastReceive: isLastReceive(messages, platform.limits),
    ledgerHasFailed: ledger.hasFailedToWrite,
  };
}
