import type { Messages, Tracked } from '../policy/outcomes.js';
import { after } from '../policy/state-machine.js';
import { type Invocation, situationOf, type Uses } from './invocation.js';

/** Messages that return to the queue: the first unsettled one of a group, and its followers. */
export interface HandBack {
  readonly messages: Messages;
  /** When they may be received again. Absent when their visibility is no longer ours to set. */
  readonly visibleAt?: number;
}

export function handBack({ platform }: Uses<'platform'>, messages: Messages, waitSeconds = 0): HandBack {
  return { messages, visibleAt: platform.clock.now() + waitSeconds * 1000 };
}

/**
 * For when an AWS call has failed. Each return costs a receive, so the wait grows by 2 s with each, up to the
 * visibility timeout. The default backstop is then two days away.
 */
export function handBackAfterFault(invocation: Invocation, messages: Messages, atLeast = 0): HandBack {
  const seconds = Math.min(2 * messages[0].receiveCount, invocation.platform.limits.visibilityTimeoutSeconds);
  const { longestWaitSeconds } = situationOf(invocation, messages).budget;
  return handBack(invocation, messages, Math.min(Math.max(seconds, atLeast), longestWaitSeconds));
}

/** Once this is written, it explains the head's next receive, which would otherwise look like a return after a crash. */
export function asHandedBack({ platform }: Uses<'platform'>, head: Tracked): Tracked {
  return after(head, { type: 'hand-back', handedBack: { receive: head.receiveCount, at: platform.clock.now() } });
}
