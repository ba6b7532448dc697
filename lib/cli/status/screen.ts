import { printable } from '../../../lambda/core/text.js';
import { NAME_THE_SOURCE } from '../../operator/dead-letters/queues.js';
import { isPaused, type Mapping } from '../aws/mappings.js';
import { commandLine, ledgerCommand } from '../command-line.js';
import { groupCommand } from '../groups/command-lines.js';
import { countByState, describeOutage, groupTable, outageJson, span, tally, toListed } from '../groups/describe.js';
import type { LedgerOptions } from '../options.js';
import { table, wrapped } from '../terminal.js';
import type { Part, Status } from './read.js';

interface Advice {
  readonly why: string;
  readonly command: string;
}

const LONGEST = 5;
const LABEL_WIDTH = 10;

export function statusJson(status: Status, options: LedgerOptions): object {
  const { queue, deadLettered, mappings, outage, groups } = status;
  const parts = { deadLettered, paused: mappings, outage, groups };
  const unknown = Object.entries(parts).filter(([, { why }]) => why !== undefined);
  return {
    queueUrl: queue.url,
    deadLetterQueueUrl: queue.redrive?.url ?? null,
    waiting: queue.waiting + queue.delayed,
    inFlight: queue.inFlight,
    deadLettered: deadLettered.value ?? null,
    paused: mappings.value ? arePaused(mappings.value) : null,
    outage: outage.value ? outageJson(outage.value) : null,
    groups: groups.value
      ? { ...countByState(groups.value), longest: groups.value.slice(0, LONGEST).map(toListed) }
      : null,
    unknown: Object.fromEntries(unknown.map(([name, { why }]) => [name, why])),
    next: adviceFor(status, options).map(({ command }) => command),
  };
}

export function statusLines(status: Status, options: LedgerOptions): string[] {
  const { now, queue, deadLettered, mappings, outage, groups } = status;
  const counts = [queue.name, queue.waiting + queue.delayed, queue.inFlight, deadLettered.value ?? '-'];
  const longest = groups.value?.slice(0, LONGEST) ?? [];
  const advice = adviceFor(status, options);
  return [
    ...table(['QUEUE', 'WAITING', 'IN FLIGHT', 'DEAD-LETTERED'], [counts]).split('\n'),
    '',
    ...(deadLettered.why === undefined ? [] : labelled('Dead', deadLettered, String)),
    ...labelled('Consumer', mappings, (all) => describeConsumer(all, status)),
    ...labelled('Outage', outage, (one) => (one ? `${describeOutage(one, now)}. ${printable(one.error)}` : 'none')),
    ...labelled('Stuck', groups, (all) => (all.length > 0 ? tally(all) : 'none')),
    ...(longest.length > 0 ? ['', ...groupTable(longest, now)] : []),
    ...(advice.length > 0 ? [''] : []),
    ...advice.flatMap(({ why, command }) => [...wrapped(why), `  ${command}`]),
  ];
}

const arePaused = (mappings: readonly Mapping[]): boolean => mappings.length > 0 && mappings.every(isPaused);

function labelled<T>(label: string, part: Part<T>, describe: (value: T) => string): string[] {
  const text = part.why === undefined ? describe(part.value) : `not known. ${part.why}`;
  const [first = '', ...rest] = wrapped(text, ' '.repeat(LABEL_WIDTH));
  return [label + first.slice(label.length), ...rest];
}

function describeConsumer(mappings: readonly Mapping[], { queue }: Status): string {
  if (mappings.length === 0) return 'none: no Lambda mapping in this account reads the queue';
  if (arePaused(mappings)) {
    return `PAUSED. SQS still deletes a message ${span(queue.retentionSeconds * 1000)} after it was sent.`;
  }
  return mappings.map(({ State = 'unknown' }) => (State === 'Enabled' ? 'running' : State.toLowerCase())).join(', ');
}

/** What to run next, the most urgent first. */
function adviceFor({ queue, deadLettered, mappings, outage, groups }: Status, options: LedgerOptions): Advice[] {
  const advice: Advice[] = [];
  const add = (why: string, command: string): number => advice.push({ why, command });
  const unjam = (...words: string[]): string => ledgerCommand(words, options);
  const all = groups.value ?? [];
  const first = all.find(({ wait }) => wait.state === 'held') ?? (outage.value ? undefined : all[0]);

  if (arePaused(mappings.value ?? [])) add('To end the pause:', commandLine(['resume'], options));
  if (outage.value && groups.value) {
    add('Once the service is back, to end the waits:', unjam('groups', 'retry', '--all', '--state', 'spared'));
  }
  if (outage.value) {
    add('If nothing is down, and these are poisons:', unjam('outage', 'dismiss'));
  }
  if (first) add(`To see ${first.groupId}, and retry or skip it:`, groupCommand('show', first.groupId, options));
  if (all.length > LONGEST) add('To list every stuck group:', unjam('groups'));
  if (deadLettered.value) add('To see why the dead letters failed:', unjam('dlq', groups.value ? 'summary' : 'list'));
  if (!queue.redrive) {
    add(`The queue has no dead-letter queue. ${NAME_THE_SOURCE} To audit it:`, commandLine(['doctor'], options));
  }
  return advice;
}
