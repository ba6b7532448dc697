// What a group's hold means for its messages. A hold ends in one of two ways:
//
//   The held message is settled by a success, a rule or an operator's skip. The row is cleared, and the group goes on.
//   It leaves the queue in any other way: at the queue's limits, or by a purge. The row stands, so the group is closed.
//   Its followers and all that arrive later are dead-lettered, in order and unrun, until an operator opens it.

import type { Delivery } from '../core/delivery.js';
import type { Hold } from '../core/hold.js';
import type { Decision, Situation } from './outcomes.js';
import { holdOrLimit, toVerdict } from './wait-or-give-up.js';

/** For a message that would run now, although `hold` stands on its group. Gives nothing if it may. */
export function decideUnderHold(situation: Situation, message: Delivery, hold: Hold): Decision | undefined {
  if (isReplacement(message, hold)) {
    const next = holdOrLimit(situation);
    if (typeof next !== 'number') return { outcome: 'dead-letter', verdict: toVerdict(situation, next, hold.error) };
    return { outcome: 'hold', verdict: toVerdict(situation, 'group-closed', hold.error), waitSeconds: next };
  }
  if (message.id === hold.messageId || isEarlier(message, hold)) return undefined;
  const error = `the held message ${hold.messageId} has left the queue`;
  return { outcome: 'dead-letter', verdict: toVerdict(situation, 'group-closed', error) };
}

/** The hold that must be on record before `decision` is carried out. That is `standing`, unless something changes. */
export function holdBefore(
  decision: Decision,
  message: Delivery,
  standing: Hold | undefined,
  now: number,
): Hold | undefined {
  if (decision.outcome === 'hold') return holding(message, standing, decision.verdict.error, now);
  if (decision.outcome !== 'dead-letter') return standing;

  const { closesGroup, verdict } = decision;
  const hold = closesGroup ? holding(message, standing, verdict.error, now) : standing;
  const closes = hold?.messageId === message.id ? isLimit(decision) : verdict.reason === 'group-closed';
  return hold && closes && !hold.closedAt ? { ...hold, closedAt: now } : hold;
}

/** The hold that protects `message`. One that stands for another message stays, since nothing has ended it. */
export function holding(message: Delivery, standing: Hold | undefined, error: string, now: number): Hold {
  const held = { messageId: message.id, sequenceNumber: message.sequenceNumber };
  if (!standing) return { ...held, since: now, error };
  return isReplacement(message, standing) && standing.messageId !== message.id ? { ...standing, ...held } : standing;
}

/** Whether the queue's limits have settled the message, which ends no hold. */
export function isLimit(decision: Decision): boolean {
  const reason = 'verdict' in decision ? decision.verdict?.reason : undefined;
  return reason === 'backstop' || reason === 'retention';
}

const isReplacement = ({ deduplicationId }: Delivery, { reopenWith }: Hold): boolean => reopenWith === deduplicationId;

/** It was settled before the held one first ran, and has been delivered again. A sequence number has up to 128 bits. */
function isEarlier({ sequenceNumber }: Delivery, hold: Hold): boolean {
  const isKnown = [sequenceNumber, hold.sequenceNumber].every((digits) => /^\d+$/.test(digits));
  return isKnown && BigInt(sequenceNumber) < BigInt(hold.sequenceNumber);
}
