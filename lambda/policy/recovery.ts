import type { Bookkeeper } from '../consumer/bookkeeper.js';
import type { Invocation } from '../consumer/invocation.js';
import { type Delivery, type Group, isFirstReceive } from '../core/delivery.js';
import { isLastReceive } from './budget.js';

export interface Plan {
  /** The groups to run, in the order in which they start. */
  readonly groups: readonly Group[];
  /** Groups to hand back before anything runs. */
  readonly handBackFirst: readonly Group[];
  /** Groups that came back without having been handed back: after a crash, a hard timeout or a throttle. */
  readonly unexplained: readonly Group[];
  /** Run one message at a time, and record each start and end. */
  readonly alone: boolean;
}

export function toPlan<Data>({ books, platform }: Invocation<Data>, all: readonly Group[]): Plan {
  if (all.every(isFirstReceive)) {
    return { groups: all, handBackFirst: [], unexplained: [], alone: false };
  }
  const groups = all.toSorted((a, b) => idleReceives(books, b) - idleReceives(books, a));
  const unexplained = groups.filter((group) => !isExplained(books, group));
  const crashesOf = (group: Group): number[] =>
    group.flatMap((delivery) => {
      const { crashes, settled, verdict } = books.history(delivery);
      return crashes === undefined || settled || verdict ? [] : [crashes];
    });

  // A message that has just crashed will likely do so again. Other groups go elsewhere instead of going down with it.
  const culprit = groups.find((group) => crashesOf(group).some((crashes) => crashes > 0));
  const others = groups.filter((group) => group !== culprit);
  if (culprit && !others.some((group) => isLastReceive(group, platform.limits))) {
    return { groups: [culprit], handBackFirst: others, unexplained, alone: true };
  }
  const alone = unexplained.length > 0 || groups.some((group) => crashesOf(group).length > 0);
  return { groups, handBackFirst: [], unexplained, alone };
}

function headOf(books: Bookkeeper, group: Group): Delivery | undefined {
  return group.find((delivery) => !books.history(delivery).settled);
}

function isExplained(books: Bookkeeper, group: Group): boolean {
  const head = headOf(books, group);
  return !head || head.receiveCount === (books.history(head).handedBack?.receive ?? 0) + 1;
}

/** Receives that did not go on the head's own runs. The group with the most starts first, so that none starves. */
function idleReceives(books: Bookkeeper, group: Group): number {
  const head = headOf(books, group) ?? group[0];
  const { attempts, postponed } = books.history(head);
  return head.receiveCount - attempts - postponed;
}
