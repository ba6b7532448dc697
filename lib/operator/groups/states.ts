import { counted } from '../../../lambda/core/text.js';
import { isFiltering } from '../filter.js';
import type { GroupFilter, GroupState, StuckGroup } from '../types/index.js';

/** Each state of a stuck group, and what it says of the group's message. */
export const GROUP_STATES: Readonly<Record<GroupState, string>> = {
  retrying: 'it waits for its next attempt',
  postponed: 'it asked to be run later, with RetryLater',
  spared: 'it waits for an outage to end',
  held: 'it does not run until it is retried, mended or skipped',
  closed: 'it was held and has left the queue, so later messages are dead-lettered unrun',
};

export function countByState(groups: readonly StuckGroup[]): Record<GroupState, number> {
  const counts = { retrying: 0, postponed: 0, spared: 0, held: 0, closed: 0 };
  for (const { state } of groups) counts[state]++;
  return counts;
}

/** `5 groups (2 retrying, 3 held)`. */
export function tally(states: Readonly<Record<GroupState, number>>): string {
  const some = Object.entries(states).filter(([, count]) => count > 0);
  const total = some.reduce((sum, [, count]) => sum + count, 0);
  return `${counted(total, 'group')} (${some.map(([state, count]) => counted(count, state, state)).join(', ')})`;
}

export function noneStuck(queueName: string, filter: GroupFilter): string {
  return `No group ${isFiltering(filter) ? 'that matches ' : ''}${filter.state ? `is ${filter.state}` : 'waits'} in ${queueName}.`;
}
