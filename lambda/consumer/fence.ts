import type { Group } from '../core/delivery.js';
import type { HandBack } from './hand-back.js';
import type { Invocation } from './invocation.js';
import { setWaits } from './visibility.js';

/**
 * Ends the process, because Lambda would thaw a runaway promise in a later invocation, after its followers. There is
 * no response then, so the finished messages are deleted here.
 */
export async function fence<Data>(
  invocation: Invocation<Data>,
  groups: readonly Group[],
  handBacks: readonly HandBack[],
): Promise<never> {
  const { books, deadline, platform, report } = invocation;
  const now = platform.clock.now();
  const until = Math.min(now + deadline.reserveMs, deadline.closeUntil);

  const handedBack = handBacks.flatMap(({ messages }) => messages);
  const finished = groups.flat().filter((delivery) => !handedBack.includes(delivery));
  const acknowledge = async (): Promise<void> => {
    const left = await books.delete(finished, (now + until) / 2);
    await Promise.all(left.map((delivery) => books.write(delivery, { settled: true }, until)));
  };

  // The runaway's group must not be received while this process lives.
  const deadAt = until + 1_000;
  const waits = handBacks.map((one) =>
    one.runaway ? { ...one, visibleAt: Math.max(one.visibleAt ?? 0, deadAt) } : one,
  );
  await Promise.all([acknowledge(), setWaits(invocation, waits, until)]);

  report.fence();
  report.printMetrics();
  return platform.exit();
}
