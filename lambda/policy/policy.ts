import type { QueueLimits } from '../core/settings.js';
import { counted } from '../core/text.js';
import { DEFAULT_ATTEMPTS, receivesNeeded } from './backstop.js';
import type { RetryOptions, Rule } from './rules.js';
import { type Schedule, type ScheduleOptions, toSchedule } from './schedule.js';

interface Treatment extends Schedule, Pick<RetryOptions, 'whenExhausted'> {
  /** The key of its count in the ledger. A deploy that moves or renames a rule starts that count afresh. */
  readonly counter: string;
}

/** The handler's options about failure, with every default filled in. */
export interface Policy {
  readonly rules: readonly (Rule & Treatment)[];
  /** For errors that no rule matches, and for crashes. */
  readonly otherwise: Treatment;
  /** The most runs that one message can have under all counters together, with 'unlimited' read as the default. */
  readonly runs: number;
  readonly checkpoint: boolean;
}

export function toPolicy(
  options: ScheduleOptions & { readonly rules?: readonly Rule[]; readonly checkpoint?: boolean },
): Policy {
  const otherwise = { ...toSchedule(options), counter: 'default' };
  const rules = (options.rules ?? []).map((rule, index) => ({
    ...rule,
    ...toSchedule(rule.options, otherwise),
    whenExhausted: rule.options.whenExhausted,
    counter: `${index}:${rule.name}`,
  }));
  const retries = [otherwise, ...rules.filter((rule) => rule.action === 'retry')].map(
    ({ attempts }) => (attempts === 'unlimited' ? DEFAULT_ATTEMPTS : attempts) - 1,
  );
  return {
    rules,
    otherwise,
    runs: retries.reduce((sum, count) => sum + count, 1),
    checkpoint: options.checkpoint ?? false,
  };
}

/** Synth assumes the default attempts, so only the handler can tell whether its own could outrun the backstop. */
export function backstopWarning({ runs }: Policy, { batchSize, maxReceiveCount }: QueueLimits): string | undefined {
  const needed = receivesNeeded(batchSize, runs);
  if (needed <= maxReceiveCount) return undefined;
  return (
    `maxReceiveCount is ${maxReceiveCount}, but a batch of ${batchSize} with up to ${counted(runs, 'attempt')} each ` +
    `can need ${needed} receives, so a follower may get fewer attempts than asked for. ` +
    'Raise maxReceiveCount, or lower attempts or batchSize.'
  );
}
