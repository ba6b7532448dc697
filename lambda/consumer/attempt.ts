import type { Delivery, Group } from '../core/delivery.js';
import { type Ending, isRunaway } from '../core/ending.js';
import { clearCrashes } from '../policy/crashes.js';
import { decide } from '../policy/decide.js';
import type { Turn } from '../policy/decision.js';
import { type Invocation, situationOf } from './invocation.js';
import { type Result, settle } from './settle.js';

/** Runs the first of `messages` once, has the policy decide what that means, and settles it accordingly. */
export async function attempt(invocation: Invocation, messages: Group, turn: Turn): Promise<Result> {
  const { calls, deadline, ledger, policy, report } = invocation;
  const [delivery] = messages;

  if (turn.isolated) await ledger.recordStart(delivery);
  const awsWasSlow = calls.hasRetried;
  const ending = await run(invocation, delivery);
  if (turn.isolated) ledger.stage(delivery, clearCrashes(policy, ledger.historyOf(delivery)));

  const mistakes = new Set<string>();
  const ran = { ...turn, ending, awsWasSlow, onTimeUntil: deadline.readUntil };
  const decision = decide(situationOf(invocation, messages), ran, mistakes);
  for (const mistake of mistakes) report.warn(mistake, delivery);

  return settle(invocation, messages, decision, isRunaway(ending));
}

function run({ ledger, run, supervisor }: Invocation, delivery: Delivery): Promise<Ending> {
  const attempt = ledger.historyOf(delivery).attempts + 1;
  return supervisor.run({ messageId: delivery.id, attempt }, (getSignal) =>
    run(delivery, {
      attempt,
      get signal() {
        return getSignal();
      },
    }),
  );
}
