import type { Delivery, Group } from '../core/delivery.js';
import { decideCrash } from '../policy/decide.js';
import { toVerdict } from './dead-letter.js';
import { type Invocation, roomToHandBack } from './invocation.js';

const CRASH = 'the process exited, ran out of memory or hit the Lambda timeout while this message ran';

/** The message runs even if this fails: the write may have landed, and a start with no run would pass for a crash. */
export async function recordStart<Data>(
  { books, deadline, platform }: Invocation<Data>,
  delivery: Delivery,
): Promise<void> {
  const until = (platform.clock.now() + deadline.workUntil) / 2;
  // A failing ledger can keep a start and lose its end. So a start that could convict waits for a sign of health.
  const couldConvict = Boolean(books.history(delivery).crashes);
  const isSafe = !couldConvict || (await books.write(delivery, {}, until));
  if (isSafe) await books.write(delivery, { started: true }, until);
}

/** Counts a crash for each message that started alone on an earlier receive and never ended. */
export function chargeCrashes<Data>(invocation: Invocation<Data>, groups: readonly Group[]): void {
  const { books, policy, report } = invocation;
  for (const group of groups) {
    for (const delivery of group) {
      const before = books.history(delivery);
      if (!before.started || before.settled) continue;
      // A crash brings back the whole group, the messages before the culprit included.
      const { history, reason, ...count } = decideCrash(policy, before, roomToHandBack(invocation, group));
      books.note(delivery, reason ? { ...history, verdict: toVerdict(invocation, reason, CRASH, history) } : history);
      report.crashFound(delivery, CRASH, count);
    }
  }
}
