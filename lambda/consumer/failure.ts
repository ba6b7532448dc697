import type { Group } from '../core/delivery.js';
import { decide, type Failure } from '../policy/decide.js';
import { deadLetter, toVerdict } from './dead-letter.js';
import { type HandBack, handBack, recordHandBack } from './hand-back.js';
import { callHook } from './hooks.js';
import { type Invocation, roomToHandBack } from './invocation.js';

/** Acts on a failure of the first of `messages`. Returns nothing if that settles it. */
export async function fail<Data>(
  invocation: Invocation<Data>,
  messages: Group,
  failure: Failure,
  runaway = false,
): Promise<HandBack | undefined> {
  const { books, options, platform, policy, report } = invocation;
  const [delivery] = messages;
  const { error } = failure;

  const mistakes = new Set<string>();
  const room = roomToHandBack(invocation, messages);
  const decision = decide(policy, books.history(delivery), failure, room, platform.random(), mistakes);
  for (const mistake of mistakes) report.warn(mistake, delivery);
  books.note(delivery, decision.history);

  switch (decision.action) {
    case 'retry':
    case 'postpone': {
      const { attempt, attempts, waitSeconds } = decision;
      report.retrying(delivery, error, decision, waitSeconds, decision.action === 'postpone');
      const back = await recordHandBack(invocation, messages, waitSeconds);
      const hookRanAway = await callHook(invocation, delivery, options.onRetry, {
        error,
        attempt,
        attempts,
        waitSeconds,
      });
      return { ...back, runaway: runaway || hookRanAway };
    }
    case 'discard': {
      report.discarded(delivery, error, decision);
      await books.write(delivery, { settled: true });
      const hookRanAway = await callHook(invocation, delivery, options.onDiscard, { error });
      return runaway || hookRanAway ? { ...handBack(invocation, messages), runaway: true } : undefined;
    }
    case 'dead-letter': {
      const verdict = toVerdict(invocation, decision.reason, error, decision.history);
      return deadLetter(invocation, messages, verdict, { error, count: decision, runaway });
    }
  }
}
