import type { Delivery, Group } from '../core/delivery.js';
import { type History, hasEverCrashed, isSpared, lastRunCrashed } from '../core/history.js';
import type { QueueLimits } from '../core/settings.js';
import { isLastReceive } from './budget.js';
import type { Decision } from './decision.js';
import { stateOf } from './state.js';

const MAX_PASSED_OVER = 5;

/** How a batch runs, given what went wrong with its messages before. */
export interface RecoveryPlan {
  /**
   * - `normal`: the groups run at once.
   * - `isolated`: one message runs at a time, so that a timeout is its own.
   * - `watched`: isolated, and each start and end is recorded, so that a crash names its culprit.
   */
  readonly mode: 'normal' | 'isolated' | 'watched';
  /** The groups that stay in this invocation, in the order in which they get their turn. */
  readonly groups: readonly Group[];
  /** Groups to hand back before anything runs, so that no group waits for a suspect or goes down with it. */
  readonly sentAhead: readonly Group[];
  /** Groups that came back without having been handed back: after a crash, a hard timeout or a throttle. */
  readonly unexplained: readonly Group[];
  /**
   * A settled message is on its last receive. Lambda deletes it only if the handler returns, and after one more crash
   * the backstop would dead-letter it. So nothing runs that can wait for another receive.
   */
  readonly mustReturn: boolean;
}

/** Decisions that were made before a message's turn. Such a message does not run. */
export type Decided = ReadonlyMap<Delivery, Decision>;

type HistoryOf = (delivery: Delivery) => History;

export function headOf(group: Group, historyOf: HistoryOf): Delivery {
  return group.find((delivery) => !historyOf(delivery).settled) ?? group[0];
}

/** For a batch in which nothing has gone wrong before. */
export function normalPlan(groups: readonly Group[]): RecoveryPlan {
  return { mode: 'normal', groups, sentAhead: [], unexplained: [], mustReturn: false };
}

export function planRecovery(
  all: readonly Group[],
  historyOf: HistoryOf,
  decided: Decided,
  limits: QueueLimits,
): RecoveryPlan {
  const heads = all.map((group) => {
    const head = headOf(group, historyOf);
    const history = historyOf(head);
    const passedOver = head.receiveCount - history.attempts - history.postponed - (history.spared ?? 0);
    return { group, passedOver, state: stateOf(history, head.receiveCount), toRun: toRun(group, historyOf, decided) };
  });
  // The group that was received most often without getting a run goes first, so that none starves.
  const running = heads.filter(({ toRun }) => toRun.length > 0).sort((a, b) => b.passedOver - a.passedOver);
  const idle = heads.filter(({ toRun }) => toRun.length === 0);
  // These include a head whose crash has just been counted, since that too was never handed back.
  const unexplained = running.filter(({ state }) => state === 'unexplained');

  // A suspect's last run crashed, or one of its runs timed out. Its group gets the invocation to itself, unless a group
  // with no suspect has been passed over too often. Then it is the suspects that make way.
  const suspects = running.filter(({ toRun }) => toRun.some(isSuspect));
  const isOverdue = running.some((one) => !suspects.includes(one) && one.passedOver > MAX_PASSED_OVER);
  const suspectRunsAlone = suspects.length > 0 && !isOverdue;
  const inTheWay = suspectRunsAlone ? running.filter((one) => one !== suspects[0]) : suspects;
  const sentAhead = inTheWay.some(({ group }) => isLastReceive(group, limits)) ? [] : inTheWay;
  const staying = running.filter((one) => !sentAhead.includes(one));

  const mayCrash = staying.some((one) => unexplained.includes(one) || one.toRun.some(hasEverCrashed));
  const groupsOf = (some: typeof heads): Group[] => some.map(({ group }) => group);
  return {
    mode: mayCrash ? 'watched' : staying.some((one) => suspects.includes(one)) ? 'isolated' : 'normal',
    groups: groupsOf([...idle, ...staying]),
    sentAhead: groupsOf(sentAhead),
    unexplained: groupsOf(unexplained),
    mustReturn: all.flat().some((one) => historyOf(one).settled && isLastReceive([one], limits)),
  };
}

/** Sparing wipes out a count of crashes, but gives no cause to think that the next run will end. */
function isSuspect(history: History): boolean {
  return lastRunCrashed(history) || (isSpared(history) && hasEverCrashed(history)) || history.timedOut === true;
}

/** The histories of the messages that would run, up to the first that is known to stay in the queue. */
function toRun(group: Group, historyOf: HistoryOf, decided: Decided): History[] {
  const stop = group.findIndex((one) => decided.has(one) && decided.get(one)?.outcome !== 'dead-letter');
  const reached = group.slice(0, stop < 0 ? undefined : stop).filter((one) => !decided.has(one));
  return reached.map(historyOf).filter(({ settled, verdict }) => !settled && !verdict);
}
