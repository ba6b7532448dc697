import type { Delivery, Group } from '../core/delivery.js';
import { type Ending, isRunaway } from '../core/ending.js';
import { decideCharge } from '../policy/charge.js';
import { decideFailure, decideSuccess, historyAfter } from '../policy/decide.js';
import type { Turn } from '../policy/decision.js';
import { halved, lanesThatFit } from '../policy/lanes.js';
import { type Invocation, limitLanes, situationOf } from './invocation.js';
import { RunContext } from './run-context.js';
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
  const health =
    invocation.hooks.healthCheck && (await outage.checkBeforeRun(ledger.mended(delivery), ledger.historyOf(delivery)));
  const { hasLostTime } = calls;
  const startedAt = invocation.memory.stamp();
  const ending = await run(invocation, [delivery]);
  if (isRunaway(ending)) runaways.add(delivery);
  ledger.stage(delivery, historyAfter(policy, ledger.historyOf(delivery), ending));

  const mayBeKilled = turn.lanes > 1 && checkLoad(invocation, turn, ending) && ledger.isOnRecordUpTo(delivery);
  if (ending.kind === 'returned')
    return settle(invocation, messages, decideSuccess(policy, turn.isWatched || mayBeKilled));

  const situation = situationOf(invocation, messages);
  let decision = decideFailure(situation, { ...turn, ending, startedAt, deadline, hasLostTime });
  if (decision.outcome === 'charge') {
    decision = decideCharge(
      situation,
      decision,
      await outage.ruleOn([ledger.mended(delivery), ...messages.slice(1)], situation.history, decision, health),
    );
  }
  for (const mistake of situation.mistakes) report.warn(mistake, delivery);

  return settle(invocation, messages, decision);
}

/** Calls the user's function: with one message, or with several that have no failure on record. */
export async function run(invocation: Invocation, deliveries: readonly [Delivery, ...Delivery[]]): Promise<Ending> {
  const { lambdaContext, ledger, memory, outage, supervisor } = invocation;
  const history = ledger.historyOf(deliveries[0]);
  const job = { messageIds: deliveries.map(({ id }) => id), attempt: history.attempts + 1 };
  const mended = deliveries.map((delivery) => ledger.mended(delivery));
  const starts = deliveries.map((delivery) => ({ delivery, at: memory.stamp() }));
  const ending = await supervisor.run(job, (abortable) =>
    invocation.run(mended, new RunContext(history, lambdaContext, abortable)),
  );
  if (ending.kind === 'returned' && invocation.policy.outage) {
    for (const { delivery, at } of starts) outage.noteSuccess(delivery, ledger.historyOf(delivery), at);
  }
  return ending;
}

/** Cuts this environment's lanes if they have hurt. Returns whether the runs under way will outlast the invocation. */
function checkLoad(invocation: Invocation, { lanes }: Turn, ending: Ending): boolean {
  if (ending.kind === 'timed-out') limitLanes(invocation, halved(lanes));
  const fitting = lanesThatFit(invocation.supervisor.load());
  if (fitting) limitLanes(invocation, Math.min(fitting, lanes));
  return fitting !== undefined;
}
