import type { Messages } from '../policy/outcomes.js';
import { after } from '../policy/state-machine.js';
import type { HandBack } from './hand-back.js';
import type { Invocation } from './invocation.js';
import { setWaits } from './visibility.js';

/**
 * Ends the process, because Lambda would thaw a runaway promise in a later invocation, after its followers. There is
 * no response then, so the finished messages are deleted here.
 */
export async function fence(
  invocation: Invocation,
  groups: readonly Messages[],
  handBacks: readonly HandBack[],
): Promise<never> {
  const { deadline, ledger, platform, queue, report, supervisor } = invocation;
  const now = platform.clock.now();
  const until = Math.min(now + deadline.reserveMs, deadline.closeUntil);

  const handedBack = handBacks.flatMap(({ messages }) => messages.map(({ id }) => id));
  const finished = groups.flat().filter(({ id }) => !handedBack.includes(id));
  const acknowledge = async (): Promise<void> => {
    const left = await queue.delete(finished, (now + until) / 2);
    await Promise.all(left.map((one) => ledger.write(after(ledger.latest(one), { type: 'settle' }), until)));
  };

  // The runaway's group must not be received while this process lives.
  const deadAt = until + 1_000;
  const delayed = (one: HandBack): HandBack => ({ ...one, visibleAt: Math.max(one.visibleAt ?? 0, deadAt) });
  const waits = handBacks.map((one) => (supervisor.runaways.has(one.messages[0].id) ? delayed(one) : one));
  await Promise.all([acknowledge(), setWaits(invocation, waits, until), invocation.bodies.flush()]);

  report.fence();
  report.finish();
  return platform.exit();
}
