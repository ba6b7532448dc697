import type { Group } from '../core/delivery.js';
import { countCrash, decideCrash } from '../policy/crashes.js';
import { planRecovery, type RecoveryPlan } from '../policy/recovery.js';
import { stateOf } from '../policy/state.js';
import { type Invocation, situationOf } from './invocation.js';

/** Counts a crash for each message that started on an earlier receive and never ended, then plans the batch. */
export function recover(invocation: Invocation, groups: readonly Group[]): RecoveryPlan {
  const { ledger, platform, report } = invocation;
  for (const group of groups) {
    for (const delivery of group) {
      if (stateOf(ledger.historyOf(delivery), delivery.receiveCount) !== 'crashed') continue;
      // A crash brings back the whole group, the messages before the culprit included.
      const situation = situationOf(invocation, group, delivery);
      const crash = countCrash(situation);
      const decision = decideCrash(situation, crash);
      const verdict = decision !== 'run' && decision.outcome === 'dead-letter' ? decision.verdict : undefined;
      ledger.stage(delivery, { ...crash.history, verdict });
      report.crashFound(delivery, crash);
    }
  }
  return planRecovery(groups, ledger.historyOf, platform.limits);
}
