import { type Check, type Checks, checkOptions, isNumber } from '../../lambda/core/checks.js';
import { type StackSettings, toStackSettings } from '../model/stack-settings.js';
import { FAULT_CHECKS, type Faults } from './faults.js';

/** The queue's and the function's settings default to those of `FifoConsumer`. */
export interface SimulationSettings extends Partial<Omit<StackSettings, 'memoryMegabytes'>> {
  readonly faults?: Faults;
  /**
   * Decides jitter and faults. The same seed gives the same run.
   * @default 1
   */
  readonly seed?: number;
  /**
   * Virtual time stands still while your code waits for something real. After this many real milliseconds, the code
   * is taken to hang, and time moves on.
   * @default 2000
   */
  readonly hangAfterMs?: number;
}

const WHOLE: Check = [Number.isInteger, 'a whole number'];
const CHECKS: Checks<SimulationSettings> = {
  batchSize: WHOLE,
  maxReceiveCount: WHOLE,
  visibilityTimeoutSeconds: WHOLE,
  retentionSeconds: WHOLE,
  timeoutSeconds: WHOLE,
  maxConcurrency: [(value) => Number.isInteger(value) && Number(value) >= 1, 'a whole number, 1 or more'],
  faults: [(value) => typeof value === 'object' && value !== null, 'an object'],
  seed: WHOLE,
  hangAfterMs: [(value) => isNumber(value, 1, 3_600_000), 'milliseconds, from 1 to an hour'],
};

export function withDefaults(given: SimulationSettings): Required<SimulationSettings> {
  checkOptions('simulate', given, CHECKS);
  const { faults = {}, seed = 1, hangAfterMs = 2_000 } = given;
  checkOptions("simulate's faults", faults, FAULT_CHECKS);
  return { ...toStackSettings(given), faults, seed, hangAfterMs };
}
