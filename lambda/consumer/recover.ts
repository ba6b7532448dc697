import type { Group } from '../core/delivery.js';
import { isSpared } from '../core/history.js';
import { decideCharge } from '../policy/charge.js';
import { chargeCrash, hasWaitedAlready } from '../policy/crashes.js';
import type { Ruling } from '../policy/decision.js';
import { halved } from '../policy/lanes.js';
import { headOf, planRecovery, type RecoveryPlan } from '../policy/recovery.js';
import { stateOf } from '../policy/state.js';
import type { HandBack } from './hand-back.js';
import { type Invocation, limitLanes, situationOf } from './invocation.js';
import { briefly, hideGroups } from './visibility.js';

/** Counts the crashes that the ledger reveals, and plans the batch. `policy/crashes.ts` walks through an example. */
export async function recover(invocation: Invocation, groups: readonly Group[]): Promise<RecoveryPlan> {
  const { deadline, decided, ledger, memory, platform } = invocation;
  await countCrashes(invocation, groups);
  const plan = planRecovery(groups, ledger.historyOf, decided, platform.limits);

  // Groups that died together may have run out of memory together. Batches that were under way before the last cut
  // come back for a whole visibility timeout after it, and say nothing about that cut.
  const lastCutMs = deadline.startedAt - (memory.laneLimit?.at ?? 0);
  if (plan.unexplained.length > 1 && lastCutMs > platform.limits.visibilityTimeoutSeconds * 1000) {
    limitLanes(invocation, halved(Math.min(plan.unexplained.length, memory.lanes)));
  }
  return plan;
}

/** A message that started on an earlier receive and never ended has crashed. */
async function countCrashes(invocation: Invocation, groups: readonly Group[]): Promise<void> {
  const { deadline, decided, ledger, outage, report } = invocation;
  let hasFoundOne = false;
  for (const group of groups) {
    for (const delivery of group) {
      if (stateOf(ledger.historyOf(delivery), delivery.receiveCount) !== 'crashed') continue;
      const [situation, charge] = chargeCrash(situationOf(invocation, group, delivery));
      const ruleOn = (): Promise<Ruling> =>
        outage.ruleOn(
          [ledger.mended(delivery), ...group.slice(group.indexOf(delivery) + 1)],
          situation.history,
          charge,
        );
      const asksCheck =
        charge.canBeSpared &&
        (charge.isLast || isSpared(situation.history)) &&
        outage.healthCheckFor(situation.history);
      const ruling = await (asksCheck ? ledger.whileChecking(delivery, ruleOn) : ruleOn());
      const history = asksCheck ? { ...situation.history, checkCrashes: undefined } : situation.history;
      const decision = decideCharge({ ...situation, history }, charge, ruling);
      hasFoundOne = true;
      report.crashFound(delivery, decision.failure);
      // A retry that has had its wait runs in this invocation, and the write of its start stores the count. Any other
      // decision takes the place of its run.
      if (hasWaitedAlready(decision, deadline)) ledger.stage(delivery, decision.failure.history);
      else decided.set(delivery, decision);
    }
  }
  // The next crash may be moments away.
  if (hasFoundOne) await outage.flush();
}

/** Makes the groups that the plan sends ahead visible at once, for other invocations to take. */
export async function sendAhead(invocation: Invocation, { sentAhead, unexplained }: RecoveryPlan): Promise<HandBack[]> {
  if (sentAhead.length === 0) return [];
  const { deadline, ledger, report } = invocation;
  for (const group of sentAhead) report.handedBack(group, 'sent-ahead');
  const heads = sentAhead
    .filter((group) => !unexplained.includes(group))
    .map((group) => headOf(group, ledger.historyOf));
  await Promise.all(heads.map((head) => ledger.recordHandBack(head, deadline.readUntil)));
  await hideGroups(invocation, sentAhead, deadline.startedAt, briefly(invocation));
  return sentAhead.map((messages) => ({ messages }));
}
