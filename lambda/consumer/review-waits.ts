import { pause } from '../core/clock.js';
import type { Delivery, Group } from '../core/delivery.js';
import { currentWait } from '../core/history.js';
import { isPending, WAKE_WITHIN_MS } from '../core/instruction.js';
import { decideWaiting, isEarly, obey, takenUntil } from '../policy/waiting.js';
import type { HandBack } from './hand-back.js';
import { type Invocation, situationOf } from './invocation.js';

interface Reviewed {
  /** Groups that go on before their wait was due to end. Their visibility must be set afresh before they do. */
  readonly woken: readonly Group[];
  /** Groups that must not go on, since the ledger could not be told. */
  readonly failed: readonly Group[];
}

/**
 * Obeys the operator's instructions, and decides which messages go on waiting.
 *
 * An operator wakes a group with the receipt handles in its row, and AWS does not say that an earlier receive's handle
 * is refused. So this could happen: two operators read the row; the first one's call wakes the message; it starts to
 * run; the second one's call makes it visible again, and another invocation runs it at the same time. To prevent that,
 * the handles are removed from the row, and the handler waits until any call that was based on them has landed.
 * `ensureVisibility` then overrides whatever such a call did.
 */
export async function reviewWaits(invocation: Invocation, groups: readonly Group[]): Promise<Reviewed> {
  const { calls, ledger, platform } = invocation;
  const [woken, failed] = [new Set<Group>(), new Set<Group>()];
  const waiting = groups.flatMap((group) =>
    group.filter((one) => currentWait(ledger.historyOf(one))).map((delivery) => ({ group, delivery })),
  );
  await Promise.all(
    waiting.map(async ({ group, delivery }) => {
      const result = await review(invocation, group, delivery);
      if (result === 'woken') woken.add(group);
      if (result === 'failed') failed.add(group);
    }),
  );
  if (woken.size > 0) {
    calls.hasLostTime = true;
    await pause(platform.clock, WAKE_WITHIN_MS);
  }
  return { woken: [...woken], failed: [...failed] };
}

/** Hands back the groups that another invocation has: see `takenUntil`. */
export function yieldTaken({ ledger, platform, report }: Invocation, groups: readonly Group[]): HandBack[] {
  return groups.flatMap((messages) => {
    const until = messages
      .map((one) => takenUntil(ledger.historyOf(one), one.receiveCount, platform.clock.now()))
      .find((found) => found !== undefined);
    if (until === undefined) return [];
    report.handedBack(messages, 'taken');
    return [{ messages, visibleAt: until === 'outdated' ? undefined : until }];
  });
}

async function review(
  invocation: Invocation,
  group: Group,
  delivery: Delivery,
): Promise<'as-usual' | 'woken' | 'failed'> {
  const { decided, ledger, report } = invocation;
  const situation = situationOf(invocation, group, delivery);
  const { history, now } = situation;
  const found = ledger.instructionFor(delivery);
  const instruction = found && isPending(found, history) ? found : undefined;

  if (instruction) {
    ledger.stage(delivery, obey(situation, instruction));
  } else {
    const decision = decideWaiting(situation);
    if (decision) decided.set(delivery, decision);
    if (decision?.outcome === 'keep-waiting' || !isEarly(history, now)) return 'as-usual';
  }
  if (!(await ledger.recordWakeUp(delivery))) return 'failed';
  if (instruction) report.obeyed(delivery, instruction);
  return isEarly(history, now) ? 'woken' : 'as-usual';
}
