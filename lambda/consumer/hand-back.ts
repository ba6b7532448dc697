import type { Delivery, Group } from '../core/delivery.js';
import type { History } from '../core/history.js';
import { type Invocation, roomToHandBack } from './invocation.js';

/** Messages that return to the queue: the first unsettled one of a group, and its followers. */
export interface HandBack {
  readonly messages: Group;
  /** When they may be received again. Absent when their visibility is no longer ours to set. */
  readonly visibleAt?: number;
  /** Work for the first of them is still running. */
  readonly runaway?: boolean;
}

/** What the ledger needs to tell this message's next receive from one that follows a crash. */
export function handedBackNow<Data>({ platform }: Invocation<Data>, head: Delivery): Pick<History, 'handedBack'> {
  return { handedBack: { receive: head.receiveCount, at: platform.clock.now() } };
}

export function handBack<Data>({ platform }: Invocation<Data>, messages: Group, waitSeconds = 0): HandBack {
  return { messages, visibleAt: platform.clock.now() + waitSeconds * 1000 };
}

/** Each return costs a receive, so the wait grows with them and an outage does not race to the backstop. */
export function handBackAfterFault<Data>(invocation: Invocation<Data>, messages: Group, atLeast = 0): HandBack {
  const backOff = Math.min(2 * messages[0].receiveCount, invocation.platform.limits.visibilityTimeoutSeconds);
  const { longestWaitSeconds } = roomToHandBack(invocation, messages);
  return handBack(invocation, messages, Math.min(Math.max(backOff, atLeast), longestWaitSeconds));
}

/** Stores the head's history, so that its next receive is explained, and hands it back with its followers. */
export async function recordHandBack<Data>(
  invocation: Invocation<Data>,
  messages: Group,
  waitSeconds = 0,
): Promise<HandBack> {
  const recorded = await invocation.books.write(messages[0], handedBackNow(invocation, messages[0]));
  return (recorded ? handBack : handBackAfterFault)(invocation, messages, waitSeconds);
}
