import type { Delivery, Group } from '../core/delivery.js';
import { type Ending, isRunaway } from '../core/ending.js';
import { decideCharge } from '../policy/charge.js';
import { clearCrashes } from '../policy/crashes.js';
import { decide } from '../policy/decide.js';
import type { Turn } from '../policy/decision.js';
import { type Invocation, situationOf } from './invocation.js';
import { type Result, settle } from './settle.js';

/** Runs the first of `messages` once, has the policy decide what that means, and settles it accordingly. */
export async function attempt(invocation: Invocation, messages: Group, turn: Turn): Promise<Result> {
  const { calls, deadline, ledger, memory, outage, platform, policy, report } = invocation;
  const [delivery] = messages;

  if (turn.isolated) await ledger.recordStart(delivery);
  const awsWasSlow = calls.hasRetried;
  const startedAt = memory.stamp(platform.clock.now());
  const ending = await run(invocation, delivery);
  if (turn.isolated) ledger.stage(delivery, clearCrashes(policy, ledger.historyOf(delivery)));

  const situation = situationOf(invocation, messages);
  if (ending.kind === 'returned') outage.noteSuccess(delivery, situation.history, startedAt);
  const ran = { ...turn, ending, awsWasSlow, onTimeUntil: deadline.readUntil };
  let decision = decide(situation, ran);
  if (decision.outcome === 'charge') {
    decision = decideCharge(situation, decision, await outage.ruleOn(delivery, situation.history, decision));
  }
  for (const mistake of situation.mistakes) report.warn(mistake, delivery);

  return settle(invocation, messages, decision, isRunaway(ending));
}

function run({ lambdaContext, ledger, run, supervisor }: Invocation, delivery: Delivery): Promise<Ending> {
  const { attempts, postponed, spared = 0 } = ledger.historyOf(delivery);
  const attempt = attempts + 1;
  return supervisor.run({ messageId: delivery.id, attempt }, (getSignal) =>
    run(delivery, {
      attempt,
      postponed,
      spared,
      lambdaContext,
      get signal() {
        return getSignal();
      },
    }),
  );
}
