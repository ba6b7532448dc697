import type { Delivery, Group } from '../core/delivery.js';
import { type Ending, isRunaway } from '../core/ending.js';
import { decideCharge } from '../policy/charge.js';
import { decide, historyAfter } from '../policy/decide.js';
import type { Turn } from '../policy/decision.js';
import { halved, lanesThatFit } from '../policy/lanes.js';
import { type Invocation, limitLanes, situationOf } from './invocation.js';
import { type Result, settle } from './settle.js';

/** Runs the first of `messages` once, has the policy decide what that means, and settles it accordingly. */
export async function attempt(invocation: Invocation, messages: Group, turn: Turn): Promise<Result> {
  const { calls, deadline, ledger, outage, policy, report, runaways } = invocation;
  const [delivery] = messages;

  if (turn.isWatched) {
    // If this run ends the process, what has been counted so far would die with it.
    report.printCountsSoFar();
    await ledger.recordStart(delivery);
  }
  const { hasLostTime } = calls;
  const ending = await run(invocation, [delivery]);
  if (isRunaway(ending)) runaways.add(delivery);
  ledger.stage(delivery, historyAfter(policy, ledger.historyOf(delivery), ending));

  const situation = situationOf(invocation, messages);
  const mayBeKilled = turn.lanes > 1 && checkLoad(invocation, turn, ending) && ledger.isOnRecordUpTo(delivery);
  let decision = decide(situation, { ...turn, ending, deadline, hasLostTime, mayBeKilled });
  if (decision.outcome === 'charge') {
    decision = decideCharge(situation, decision, await outage.ruleOn(delivery, situation.history, decision));
  }
  for (const mistake of situation.mistakes) report.warn(mistake, delivery);

  return settle(invocation, messages, decision);
}

/** Calls the user's function: with one message, or with several that have no failure on record. */
export async function run(invocation: Invocation, deliveries: readonly [Delivery, ...Delivery[]]): Promise<Ending> {
  const { lambdaContext, ledger, memory, outage, supervisor } = invocation;
  const { attempts, postponed, spared = 0 } = ledger.historyOf(deliveries[0]);
  const attempt = attempts + 1;
  const startedAt = memory.stamp();
  const ending = await supervisor.run({ messageIds: deliveries.map(({ id }) => id), attempt }, (getSignal) =>
    invocation.run(deliveries.map(ledger.mended), {
      attempt,
      postponed,
      spared,
      lambdaContext,
      get signal() {
        return getSignal();
      },
    }),
  );
  if (ending.kind === 'returned') outage.noteSuccess(deliveries[0], ledger.historyOf(deliveries[0]), startedAt);
  return ending;
}

/** Cuts this environment's lanes if they have hurt. Returns whether the runs under way will outlast the invocation. */
function checkLoad(invocation: Invocation, { lanes }: Turn, ending: Ending): boolean {
  if (ending.kind === 'timed-out') limitLanes(invocation, halved(lanes));
  const fitting = lanesThatFit(invocation.supervisor.load());
  if (fitting) limitLanes(invocation, Math.min(fitting, lanes));
  return fitting !== undefined;
}
