// A batch function is offered several messages in one call. Such a call can succeed for them, but never counts
// against them: if it fails, they get their turns singly, like the messages of any other function.

import type { Delivery, Group } from '../core/delivery.js';
import { isRunaway } from '../core/ending.js';
import { isLastReceive } from '../policy/budget.js';
import { decideSharedCall } from '../policy/decide.js';
import { canShareCall } from '../policy/start.js';
import { run } from './attempt.js';
import type { Invocation } from './invocation.js';

/** The messages that may go in one call, if there are several: from the front of each group, in order. */
export function sharedCallFor(invocation: Invocation, groups: readonly Group[]): Group | undefined {
  const { deadline, decided, ledger, platform, takesBatches } = invocation;
  if (!takesBatches) return undefined;
  if (platform.clock.now() >= deadline.workUntil) return undefined;
  const mustRunSingly = (one: Delivery): boolean => decided.has(one) || !canShareCall(ledger.historyOf(one));
  const [first, ...others] = groups
    // A call that times out hands its messages back, which on their last receive would give them to the backstop.
    .filter((group) => !isLastReceive(group, platform.limits))
    .flatMap((group) => {
      const stop = group.findIndex(mustRunSingly);
      return stop < 0 ? group : group.slice(0, stop);
    });
  return first && others.length > 0 ? [first, ...others] : undefined;
}

/** Makes the call, and leaves what follows from it for each message's turn. */
export async function callShared(invocation: Invocation, deliveries: Group): Promise<void> {
  const { decided, ledger, policy, report, runaways } = invocation;
  const ending = await run(invocation, deliveries);
  if (ending.kind !== 'returned') report.sharedCallFailed(deliveries, ending.error);
  const decision = decideSharedCall(policy, ending);
  for (const delivery of deliveries) {
    if (ending.kind !== 'returned') ledger.stage(delivery, { ...ledger.historyOf(delivery), singly: true });
    if (isRunaway(ending)) runaways.add(delivery);
    if (decision) decided.set(delivery, decision);
  }
}
