import { findWaiting, type GroupDetails, withoutDeparted } from '../../operator/groups/list.js';
import { totalIn } from '../../sqs/queue-state.js';
import { ledgerCommand } from '../command-line.js';
import type { LedgerOptions } from '../options.js';
import { shortened } from '../terminal.js';
import { attemptOf, iso, nextRunOf, span, toListed } from './describe.js';
import type { Opened } from './open.js';

/** About a screenful. */
const BODY_CHARACTERS = 1_500;

const STATES = {
  retrying: 'it waits for its next attempt',
  postponed: 'it threw RetryLater',
  spared: 'it waits for an outage to end',
  held: 'it does not run until it is retried or skipped',
};

export async function findGroup(
  { queue, ports }: Opened,
  groupId: string,
  options: LedgerOptions,
): Promise<GroupDetails> {
  const found = await findWaiting(ports, groupId);
  const [group] = withoutDeparted(found ? [found] : [], totalIn(queue), ports.clock.now());
  if (group) return group;
  throw new Error(
    `No group ${groupId} waits in ${queue.name}. It may have moved on. Those that wait are listed by:\n` +
      `  ${ledgerCommand(['groups'], options)}`,
  );
}

export function detailsJson(group: GroupDetails): object {
  const { body = null, mendedBody = null, pending } = group;
  return {
    ...toListed(group),
    body,
    mendedBody,
    pending: pending ? { action: pending.action, at: iso(pending.at) } : null,
  };
}

export function describeGroup(group: GroupDetails, now: number): string[] {
  const { groupId, messageId, wait, body, mendedBody, pending } = group;
  const unstored = wait.state === 'held' ? '(not stored: it is too large, or the write failed)' : undefined;
  const fields = {
    message: messageId,
    state: `${wait.state}: ${STATES[wait.state]}`,
    error: wait.error,
    attempt: attemptOf(wait),
    waited: `${span(now - wait.since)}, since ${iso(wait.since).replace(/\.\d+/, '')}`,
    'next run': wait.state === 'held' && !group.overdue ? undefined : nextRunOf(group, now),
    'time left': `${span(wait.giveUpAt - now)}, and then it is dead-lettered`,
    pending: pending && `${pending.action}, asked for ${span(now - pending.at)} ago`,
    body: body === undefined ? unstored : shortened(body, BODY_CHARACTERS),
    mended: mendedBody && shortened(mendedBody, BODY_CHARACTERS),
  };
  const lines = Object.entries(fields).flatMap(([label, text]) => (text ? `  ${label.padEnd(11)}${text}` : []));
  return [groupId, ...lines];
}
