import { shown } from '../../lambda/core/checks.js';
import { MAX_TIMEOUT_SECONDS } from '../../lambda/core/deadline.js';
import { isRate, RATES_IN_WORDS, rateIn } from '../../lambda/core/rate-limit.js';
import { counted } from '../../lambda/core/text.js';
import { orElse } from '../../lambda/errors/index.js';
import { DEFAULTS } from './defaults.js';
import type { Facts, Rules } from './facts.js';
import {
  concurrencyForRate,
  invocationsOf,
  secondsPerSlot,
  slotsPerInvocation,
  timeoutForSlots,
} from './rate-defaults.js';

/** So few invocations cost little, however long they sleep. */
const FEW_INVOCATIONS = 10;

/**
 * In batches of ten with a timeout of 30 s, a day's simulated backlog at the lowest rate cost a message up to 85 receives.
 * This leaves a margin for longer ones. A receive that gets no slot lasts for half the timeout, so with a timeout of 60 s,
 * 250 go as far as 500 do with 30 s.
 */
const enoughReceives = (timeoutSeconds: number): number => Math.ceil(500 * Math.min(30 / timeoutSeconds, 1));

/** The limit that a function has, as far as that is known and valid. */
export function rateOf({ maxRunsPerSecond, environment = {} }: Facts): number | undefined {
  return maxRunsPerSecond ?? orElse(() => rateIn(environment), undefined);
}

/** What a valid limit means for a mapping whose settings are known. */
interface Pace {
  readonly rate: number;
  /** The most at once. */
  readonly invocations: number;
  /** How many slots each is sure of. */
  readonly slots: number;
  /** Even runs that took the whole timeout would need fewer invocations. */
  readonly isCrowded: boolean;
}

function paceOf(facts: Facts): Pace | undefined {
  const { timeoutSeconds } = facts;
  const rate = rateOf(facts);
  const invocations = invocationsOf(facts);
  if (!isRate(rate) || invocations === undefined || !timeoutSeconds) return undefined;
  const slots = slotsPerInvocation(secondsPerSlot(rate, invocations), timeoutSeconds);
  return { rate, invocations, slots, isCrowded: invocations > Math.max(rate * timeoutSeconds, FEW_INVOCATIONS) };
}

export const RATE_RULES: Rules = {
  'rate-range'({ maxRunsPerSecond: rate }) {
    if (rate === undefined || isRate(rate)) return;
    return {
      severity: 'error',
      problem: `maxRunsPerSecond is ${shown(rate)}, which the handler cannot keep to.`,
      fix: `Set it to ${RATES_IN_WORDS}, or leave it out.`,
    };
  },

  'receives-under-rate'(facts) {
    const { batchSize = DEFAULTS.batchSize, maxReceiveCount, timeoutSeconds } = facts;
    if (!rateOf(facts) || !maxReceiveCount || !timeoutSeconds || (paceOf(facts)?.slots ?? 0) >= batchSize) return;
    const enough = enoughReceives(timeoutSeconds);
    if (maxReceiveCount >= enough) return;
    return {
      severity: 'warning',
      problem:
        `maxReceiveCount is ${maxReceiveCount}, and waiting behind maxRunsPerSecond spends receives. On its last ` +
        'receive a message runs whatever the limit, and is dead-lettered if that run fails.',
      fix: `Set maxReceiveCount to ${enough} or more.`,
    };
  },

  'concurrency-beyond-rate'(facts) {
    const pace = paceOf(facts);
    if (!pace?.isCrowded) return;
    return {
      severity: 'warning',
      problem:
        `maxRunsPerSecond is ${pace.rate}, but the mapping can make ${pace.invocations} invocations at once. Behind a ` +
        "backlog most of them would only sleep, which is billed and spends their messages' receives.",
      fix:
        `${facts.maxPollers ? 'Leave provisioned mode, and set' : 'Set'} the mapping's maxConcurrency to ` +
        `${concurrencyForRate(pace.rate)}, or for slow runs to the rate times the seconds that one takes.`,
    };
  },

  'batch-beyond-rate'(facts) {
    const { batchSize, timeoutSeconds } = facts;
    const pace = paceOf(facts);
    if (!pace || pace.isCrowded || !batchSize || pace.slots >= batchSize) return;
    const { rate, invocations, slots } = pace;
    const enough = timeoutForSlots(secondsPerSlot(rate, invocations), batchSize);
    const fixes = [
      ...(enough <= MAX_TIMEOUT_SECONDS ? [`the timeout to ${enough} s`] : []),
      ...(slots > 0 ? [`batchSize to ${slots}`] : []),
    ];
    return {
      severity: 'warning',
      problem:
        `At ${rate} runs a second and a timeout of ${timeoutSeconds} s, each of ${invocations} invocations is sure of ` +
        `${counted(slots, 'slot')} for a batch of ${batchSize}. A message that gets none goes behind the backlog, so ` +
        'some can wait many times as long as that takes.',
      fix: `Set ${fixes.join(', or ') || 'batchSize to 1, and raise the timeout'}.`,
    };
  },
};
