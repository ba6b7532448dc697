import { type Delivery, type Group, isFirstReceive } from '../core/delivery.js';
import type { Plan } from '../policy/recovery.js';
import type { HandBack } from './hand-back.js';
import type { Invocation } from './invocation.js';

/** Time for Lambda to delete what was acknowledged. A FIFO queue refuses a delete once visibility has lapsed. */
const MARGIN_MS = 1_000;

interface Held {
  /** The groups that stay hidden until the invocation has ended. */
  readonly groups: readonly Group[];
  readonly handBacks: readonly HandBack[];
}

/**
 * Sets the visibility to a little past the deadline: longer, for a batch that a throttle has delayed, and shorter where
 * a crash is likely or time is short, so that one costs seconds and not minutes.
 */
export async function hold<Data>(invocation: Invocation<Data>, { groups, handBackFirst, alone }: Plan): Promise<Held> {
  const { books, deadline, report } = invocation;
  const toHold = groups.filter((group) => alone || !isCovered(invocation, group) || isNearExpiry(invocation, group));
  if (toHold.length === 0) return { groups, handBacks: [] };

  const visibleAt = new Map<Delivery, number>();
  const stillOurs = toHold.filter((group) => !hasLapsed(invocation, group));
  for (const delivery of stillOurs.flat()) visibleAt.set(delivery, deadline.endsAt + MARGIN_MS);
  for (const delivery of handBackFirst.flat()) visibleAt.set(delivery, deadline.startedAt);
  const failed = await books.hide(visibleAt, deadline.holdUntil);

  // SQS does not promise to refuse a change that comes too late, so one that may have is not trusted.
  const exposed = toHold
    .filter((group) => !isCovered(invocation, group))
    .filter((group) => hasLapsed(invocation, group) || group.some((one) => failed.includes(one)));
  for (const group of exposed) report.handedBack(group, 'its visibility timeout is nearly spent and was not extended');
  for (const group of handBackFirst) report.handedBack(group, 'a message that has crashed is about to run');
  return {
    groups: groups.filter((group) => !exposed.includes(group)),
    handBacks: [...exposed, ...handBackFirst].map((messages) => ({ messages })),
  };
}

/** Gives each head and its followers one wait, so that they come back together. */
export async function setWaits<Data>(
  { books }: Invocation<Data>,
  handBacks: readonly HandBack[],
  until: number,
): Promise<void> {
  const waits = handBacks.flatMap(({ messages, visibleAt }) =>
    visibleAt === undefined ? [] : messages.map((delivery) => [delivery, visibleAt] as const),
  );
  if (waits.length > 0) await books.hide(new Map(waits), until);
}

/** The earliest that the visibility timeout of this receive can end. It is exact if the group holds a first delivery. */
function hiddenUntil<Data>({ books, platform }: Invocation<Data>, group: Group): number {
  let receivedAt = 0;
  for (const delivery of group) {
    const { handedBack } = books.history(delivery);
    const handedBackAt = handedBack && handedBack.receive < delivery.receiveCount ? handedBack.at : 0;
    receivedAt = Math.max(receivedAt, delivery.firstReceivedAt, handedBackAt);
  }
  return receivedAt + platform.limits.visibilityTimeoutSeconds * 1000;
}

function isCovered<Data>(invocation: Invocation<Data>, group: Group): boolean {
  const { startedAt, endsAt, reserveMs } = invocation.deadline;
  const until = hiddenUntil(invocation, group);
  if (until >= endsAt + MARGIN_MS) return true;
  // With a visibility timeout no longer than the function's, a prompt delivery finds its margin in the reserve.
  const delayMs = startedAt - (until - invocation.platform.limits.visibilityTimeoutSeconds * 1000);
  return isFirstReceive(group) && delayMs <= reserveMs / 2 && until >= endsAt - reserveMs / 2;
}

function hasLapsed<Data>(invocation: Invocation<Data>, group: Group): boolean {
  return isFirstReceive(group) && invocation.platform.clock.now() >= hiddenUntil(invocation, group);
}

/** A crash would cost a redelivered group over a quarter of the time that it has left in the queue. */
function isNearExpiry<Data>({ deadline, platform: { limits } }: Invocation<Data>, [head]: Group): boolean {
  const leftSeconds = limits.retentionSeconds - (deadline.startedAt - head.sentAt) / 1000;
  return head.receiveCount > 1 && limits.visibilityTimeoutSeconds > leftSeconds / 4;
}
