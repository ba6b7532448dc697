import type { QueueLimits } from '../core/settings.js';
import { SQS } from '../core/sqs.js';
import { receivesNeeded } from './backstop.js';

/** How much of a limit is left: `low` ends open-ended retries, and `none` ends all. */
type Supply = 'plenty' | 'low' | 'none';

/** What the backstop and the retention period leave for handing some messages back. */
export interface Room {
  readonly backstop: Supply;
  readonly retention: Supply;
  readonly longestWaitSeconds: number;
}

interface RoomFacts extends QueueLimits {
  readonly timeoutSeconds: number;
  /** The runs to allow for each message. */
  readonly runs: number;
  readonly now: number;
}

interface Queued {
  readonly receiveCount: number;
  readonly sentAt: number;
}

/** `messages` would be handed back together: a head and its followers, in order. */
export function roomFor(messages: readonly Queued[], facts: RoomFacts): Room {
  return { backstop: receivesLeft(messages, facts), ...timeLeft(messages, facts) };
}

export function isLastReceive(messages: readonly Queued[], { maxReceiveCount }: QueueLimits): boolean {
  return messages.some(({ receiveCount }) => receiveCount >= maxReceiveCount);
}

function receivesLeft(messages: readonly Queued[], facts: RoomFacts): Supply {
  if (isLastReceive(messages, facts)) return 'none';
  const isShort = ({ receiveCount }: Queued, index: number): boolean =>
    receiveCount + receivesNeeded(index + 1, facts.runs) >= facts.maxReceiveCount;
  return messages.some(isShort) ? 'low' : 'plenty';
}

function timeLeft(messages: readonly Queued[], facts: RoomFacts): Omit<Room, 'backstop'> {
  const { retentionSeconds: retention, visibilityTimeoutSeconds: visibility, timeoutSeconds: timeout } = facts;
  const age = (facts.now - Math.min(...messages.map(({ sentAt }) => sentAt))) / 1000;

  // A retry needs an invocation, and comes back late if its wait could not be set.
  const usable = retention - age - timeout - Math.min(visibility, retention / 16);
  // Waits stay clear of the last part of the retention period. It is kept for the followers, received or not.
  const kept = Math.min(Math.max((messages.length - 1) * timeout, retention / 4), retention / 2);
  const spare = usable - kept;
  // Inside that part, waits shrink so that everyone's attempts still fit.
  const share = usable / receivesNeeded(messages.length, facts.runs);
  // SQS's cap counts from the receive, which may lie a whole visibility timeout before this invocation.
  const cap = SQS.visibilitySeconds - timeout - Math.min(visibility, SQS.visibilitySeconds / 2);

  return {
    retention: usable <= 0 ? 'none' : spare < 1 ? 'low' : 'plenty',
    longestWaitSeconds: Math.floor(Math.min(Math.max(spare, share, 0), cap)),
  };
}
