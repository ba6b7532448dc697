import type { Delivery, Group } from '../core/delivery.js';
import { decideCharge } from '../policy/charge.js';
import { chargeCrash, hasWaitedAlready } from '../policy/crashes.js';
import type { Decision } from '../policy/decision.js';
import { planRecovery, type RecoveryPlan } from '../policy/recovery.js';
import { stateOf } from '../policy/state.js';
import { type Invocation, situationOf } from './invocation.js';

/** Counts a crash for each message that started on an earlier receive and never ended, then plans the batch. */
export async function recover(invocation: Invocation, groups: readonly Group[]): Promise<RecoveryPlan> {
  const { ledger, outage, platform, report } = invocation;
  const decided = new Map<Delivery, Decision>();
  for (const group of groups) {
    for (const delivery of group) {
      if (stateOf(ledger.historyOf(delivery), delivery.receiveCount) !== 'crashed') continue;
      // A crash brings back the whole group, the messages before the culprit included.
      const [situation, charge] = chargeCrash(situationOf(invocation, group, delivery));
      const decision = decideCharge(situation, charge, await outage.ruleOn(delivery, situation.history, charge));
      report.crashFound(delivery, decision.failure);
      if (hasWaitedAlready(decision, platform.limits)) ledger.stage(delivery, decision.failure.history);
      else decided.set(delivery, decision);
    }
  }
  // The next crash may be moments away.
  await outage.flush();
  return planRecovery(groups, ledger.historyOf, decided, platform.limits);
}
