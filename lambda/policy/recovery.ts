import type { Delivery, Group } from '../core/delivery.js';
import type { History } from '../core/history.js';
import type { QueueLimits } from '../core/settings.js';
import { isLastReceive } from './budget.js';
import type { Decision } from './decision.js';
import { stateOf } from './state.js';

/** How a batch runs, given what went wrong with its messages before. */
export interface RecoveryPlan {
  /** Run one message at a time and record each start and end, so that a crash names its culprit. */
  readonly isolated: boolean;
  /** The groups to run, in the order in which they start. */
  readonly groups: readonly Group[];
  /** Groups to hand back before anything runs, so that they do not go down with a suspect. */
  readonly sentAhead: readonly Group[];
  /** Groups that came back without having been handed back: after a crash, a hard timeout or a throttle. */
  readonly unexplained: readonly Group[];
  /** Messages that crashed and do not run this time, and what becomes of each at its turn. */
  readonly decided: ReadonlyMap<Delivery, Decision>;
}

type HistoryOf = (delivery: Delivery) => History;

export function planRecovery(
  all: readonly Group[],
  historyOf: HistoryOf,
  decided: RecoveryPlan['decided'],
  limits: QueueLimits,
): RecoveryPlan {
  const headOf = (group: Group): Delivery => group.find((one) => !historyOf(one).settled) ?? group[0];
  const stillToRun = (group: Group): History[] =>
    group
      .filter((one) => !decided.has(one))
      .map(historyOf)
      .filter((one) => !one.settled && !one.verdict);

  // The group that was received most often without getting a run starts first, so that none starves.
  const passedOver = (head: Delivery): number =>
    head.receiveCount - historyOf(head).attempts - historyOf(head).postponed;
  const groups = all.toSorted((a, b) => passedOver(headOf(b)) - passedOver(headOf(a)));
  const unexplained = groups.filter((group) => {
    const head = headOf(group);
    return stateOf(historyOf(head), head.receiveCount) === 'unexplained';
  });

  // A suspect is a message whose last run crashed. It will likely do so again, so its group gets the invocation.
  const suspect = groups.find((group) => stillToRun(group).some(({ crashes }) => crashes));
  const others = groups.filter((group) => group !== suspect);
  if (suspect && !others.some((group) => isLastReceive(group, limits))) {
    return { isolated: true, groups: [suspect], sentAhead: others, unexplained, decided };
  }
  const hasEverCrashed = groups.flatMap(stillToRun).some(({ crashes }) => crashes !== undefined);
  return { isolated: unexplained.length > 0 || hasEverCrashed, groups, sentAhead: [], unexplained, decided };
}
