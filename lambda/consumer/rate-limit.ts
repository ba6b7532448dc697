// What `maxRunsPerSecond` means for a message. `store/slots.ts` keeps the limit itself.

import { currentWait } from '../core/tracking.js';
import { isLastReceive } from '../policy/budget.js';
import { hasFreeRunLeft } from '../policy/free-runs.js';
import type { Messages, Tracked } from '../policy/outcomes.js';
import { after } from '../policy/state-machine.js';
import { floorSeconds } from '../policy/wait-lengths.js';
import { asHandedBack, type HandBack, handBack, handBackAfterFault } from './hand-back.js';
import { type Invocation, situationOf } from './invocation.js';

/**
 * Waits for a slot, and returns whether the run may start. A message that could not be received again runs without one.
 * If the backstop is the cause, it does not even wait, since its followers need the time too.
 *
 * A run of 20 s that starts after 13 s is cut short at 27 s. That costs no attempt, but only a few times. From then on the
 * message takes only a slot that comes at once, so that a timeout which counts is its own.
 */
export async function waitForSlot(invocation: Invocation, messages: Messages): Promise<boolean> {
  const { deadline, platform, report, slots } = invocation;
  const [head] = messages;
  if (!slots) return true;
  if (!isLastReceive(messages, platform.limits)) {
    // A retry waits behind what was sent before it was due. Otherwise a few old failures could take every slot.
    const dueAt = currentWait(head.tracking)?.until ?? head.sentAt;
    const withinMs = hasFreeRunLeft(head.tracking, 'lateStart') ? Infinity : deadline.slackMs;
    if (await slots.take(head, dueAt, withinMs)) return true;
    if (!mightExpire(invocation, head)) return false;
  }
  report.warn('it runs without a slot of the rate limit, since it might not be received again', head);
  return true;
}

/** This invocation has no slot left for the first of `messages`, which can wait for another. */
export function mustWaitForSlot(invocation: Invocation, messages: Messages): boolean {
  const { platform, slots } = invocation;
  if (!slots?.areOver) return false;
  return !isLastReceive(messages, platform.limits) && !mightExpire(invocation, messages[0]);
}

/** Handed back now, it might not get through the backlog again within the retention period. */
function mightExpire(invocation: Invocation, head: Tracked): boolean {
  return situationOf(invocation, [head]).budget.retention === 'none';
}

/**
 * The first time, the messages come straight back, for an invocation that has its slots still ahead. After that they
 * wait about as long as in any open-ended wait, so that their receives last. The jitter is wide, since groups that came
 * back in step would all ask for the same slot, and leave those in between unused.
 *
 * The row is always written, since it may say that the run has started.
 */
export async function handBackForSlot(
  invocation: Invocation,
  messages: Messages,
  staysUnexplained = false,
): Promise<HandBack> {
  const { budget, tracking, now, random } = situationOf(invocation, messages);
  const { openEndedSince } = tracking.counts;
  const floor = openEndedSince === undefined ? 0 : floorSeconds((now - openEndedSince) / 1000);
  const seconds = Math.min(Math.round(floor * (0.5 + random())), budget.longestWaitSeconds);

  invocation.report.handedBack(messages, 'no-slot');
  const head = after(messages[0], { type: 'open-ended', now });
  const isRecorded = await invocation.ledger.write(staysUnexplained ? head : asHandedBack(invocation, head));
  return (isRecorded ? handBack : handBackAfterFault)(invocation, messages, seconds);
}
