import { WAIT_STATES, type Waiting } from '../../../lambda/core/history.js';
import type { Outage, Sign } from '../../../lambda/core/outage.js';
import { counted } from '../../../lambda/core/text.js';
import type { WaitingGroup } from '../../operator/groups/list.js';
import { shortened, table, wrapped } from '../terminal.js';

/** A group as `--json` shows it. */
export interface ListedGroup extends Pick<Waiting, 'state' | 'error' | 'attempt' | 'attempts'> {
  readonly groupId: string;
  readonly messageId: string;
  readonly overdue: boolean;
  readonly since: string;
  /** `null` for a held message, which does not run by itself. */
  readonly nextRun: string | null;
  readonly giveUpAt: string;
}

export const OVERDUE =
  'overdue: it should have been received by now. The consumer is paused or behind, or the message has left the queue ' +
  'unrecorded, as by a purge or the backstop.';

const SIGNS: Record<Sign, string> = {
  breadth: 'several groups began to fail, and no run has succeeded since',
  error: 'the error says that a service is down',
  'health-check': 'the healthCheck fails',
};

const UNITS = [
  ['d', 86_400],
  ['h', 3_600],
  ['m', 60],
  ['s', 1],
] as const;

const HEADER = ['GROUP', 'STATE', 'ATTEMPT', 'WAITED', 'NEXT RUN', 'TIME LEFT', 'ERROR'];
/** With less room than this beside the other columns, an error gets up to two lines of its own. */
const ERROR_WIDTH = 40;

export const iso = (time: number): string => new Date(time).toISOString();

/** `45s`, `12m 5s`, `3h`, `10d 4h`. */
export function span(ms: number): string {
  const seconds = Math.max(Math.floor(ms / 1000), 0);
  const parts = UNITS.map(([unit, size], place) => ({
    unit,
    count: Math.floor((seconds % (UNITS[place - 1]?.[1] ?? Number.POSITIVE_INFINITY)) / size),
  }));
  const first = parts.findIndex(({ count }) => count > 0);
  if (first < 0) return '0s';
  return parts
    .slice(first, first + 2)
    .flatMap(({ count, unit }) => (count > 0 ? `${count}${unit}` : []))
    .join(' ');
}

export function toListed({ groupId, messageId, overdue, wait }: WaitingGroup): ListedGroup {
  const { state, error, attempt, attempts } = wait;
  const times = { since: iso(wait.since), nextRun: state === 'held' ? null : iso(wait.until) };
  return { groupId, messageId, state, overdue, error, attempt, attempts, ...times, giveUpAt: iso(wait.giveUpAt) };
}

/** A held message has no attempts left, even if it was held at its first. */
export const attemptOf = ({ state, attempt, attempts }: Waiting): string =>
  attempts === 'unlimited' || state === 'held' ? String(attempt) : `${attempt} of ${attempts}`;

export function nextRunOf({ wait, overdue }: Pick<WaitingGroup, 'wait' | 'overdue'>, now: number): string {
  if (overdue) return 'overdue';
  if (wait.state === 'held') return '-';
  return wait.until - now < 1000 ? 'now' : `in ${span(wait.until - now)}`;
}

/** In a pipe each group is one whole line, where grep can find it. */
export function groupTable(groups: readonly WaitingGroup[], now: number): string[] {
  const rows = groups.map((group) => {
    const { state, since, giveUpAt } = group.wait;
    return [
      group.groupId,
      state,
      attemptOf(group.wait),
      span(now - since),
      nextRunOf(group, now),
      span(giveUpAt - now),
      '',
    ];
  });
  const [header = '', ...lines] = table(HEADER, rows).split('\n');
  const errorAt = header.lastIndexOf('ERROR');
  const width = process.stdout.isTTY ? process.stdout.columns || 80 : Number.POSITIVE_INFINITY;
  const errorOf = (place: number, room: number): string => shortened(groups[place]?.wait.error ?? '', room);
  if (width - errorAt >= ERROR_WIDTH) {
    return [header, ...lines.map((line, place) => line.padEnd(errorAt) + errorOf(place, width - errorAt))];
  }
  // Neighbours with one error, as in an outage, have it once below them all.
  const below = (place: number): string[] =>
    groups[place]?.wait.error === groups[place + 1]?.wait.error ? [] : wrapped(errorOf(place, 2 * width - 20), '  ');
  return [header.slice(0, errorAt).trimEnd(), ...lines.flatMap((line, place) => [line, ...below(place)])];
}

export function countByState(groups: readonly WaitingGroup[]): Record<Waiting['state'], number> {
  const counts = { retrying: 0, postponed: 0, spared: 0, held: 0 };
  for (const { wait } of groups) counts[wait.state]++;
  return counts;
}

/** `5 groups (2 retrying, 3 held)`. */
export function tally(groups: readonly WaitingGroup[]): string {
  const counts = countByState(groups);
  const states = WAIT_STATES.flatMap((state) => (counts[state] > 0 ? counted(counts[state], state, state) : []));
  return `${counted(groups.length, 'group')} (${states.join(', ')})`;
}

export const describeOutage = ({ since, sign }: Outage, now: number): string =>
  `for ${span(now - since)}: ${SIGNS[sign]}`;

export const outageJson = ({ since, sign, error }: Outage): object => ({ since: iso(since), sign, error });
