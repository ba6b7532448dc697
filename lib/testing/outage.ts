import { type Checks, checkOptions, refuse } from '../../lambda/core/checks.js';
import { crash, elapsedSeconds, sleep } from './in-handler.js';
import { SECONDS } from './times.js';

const EFFECTS = ['throw', 'hang', 'crash'] as const;

export interface OutageScript {
  /** @default 0 */
  readonly fromSeconds?: number;
  /** @default - it never ends */
  readonly untilSeconds?: number;
  /**
   * What a call does meanwhile. One that hangs ends only when its `signal` aborts.
   * @default 'throw'
   */
  readonly effect?: (typeof EFFECTS)[number];
  /** @default - a plain `Error`, which does not give away that this is an outage */
  readonly error?: unknown;
}

const CHECKS: Checks<OutageScript> = {
  fromSeconds: SECONDS,
  untilSeconds: SECONDS,
  effect: [(value) => EFFECTS.some((effect) => effect === value), "'throw', 'hang' or 'crash'"],
  error: [() => true, 'anything'],
};

/** A stand-in for a call to a dependency that is down for a stretch of virtual time. At other times it just returns. */
export function scriptOutage(script: OutageScript = {}): (signal?: AbortSignal) => Promise<void> {
  checkOptions('scriptOutage', script, CHECKS);
  const { fromSeconds = 0, untilSeconds = Number.POSITIVE_INFINITY, effect } = script;
  const error = script.error ?? new Error('the dependency is down');
  if (untilSeconds <= fromSeconds) refuse('untilSeconds', untilSeconds, `later than fromSeconds (${fromSeconds})`);

  return async (signal) => {
    const now = elapsedSeconds();
    if (now < fromSeconds || now >= untilSeconds) return;
    if (effect === 'hang') await sleep(Number.POSITIVE_INFINITY, signal);
    if (effect === 'crash') await crash();
    throw error;
  };
}
