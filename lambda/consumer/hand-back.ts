import type { Group } from '../core/delivery.js';
import { type Invocation, situationOf } from './invocation.js';

/** Messages that return to the queue: the first unsettled one of a group, and its followers. */
export interface HandBack {
  readonly messages: Group;
  /** When they may be received again. Absent when their visibility is no longer ours to set. */
  readonly visibleAt?: number;
}

export function handBack({ platform }: Invocation, messages: Group, waitSeconds = 0): HandBack {
  return { messages, visibleAt: platform.clock.now() + waitSeconds * 1000 };
}

/**
 * For when an AWS call has failed. Each return costs a receive, so the wait grows by 2 s with each, up to the
 * visibility timeout. The default backstop is then two days away.
 */
export function handBackAfterFault(invocation: Invocation, messages: Group, atLeast = 0): HandBack {
  const seconds = Math.min(2 * messages[0].receiveCount, invocation.platform.limits.visibilityTimeoutSeconds);
  const { longestWaitSeconds } = situationOf(invocation, messages).budget;
  return handBack(invocation, messages, Math.min(Math.max(seconds, atLeast), longestWaitSeconds));
}
