// Scenarios under `maxRunsPerSecond`: those of the other generators, and backlogs that press on the limit.
import fc from 'fast-check';
import { anything } from './anything.js';
import { failures } from './calm.js';
import { closedGroups, holds } from './holds.js';
import { dealt, oneOf, ROOMY, upTo } from './parts.js';

const RATES = [0.05, 0.05, 0.2, 0.5, 1, 3, 10, 50, 200];
/** A run is sure of half the time for work. With a timeout of 4 s, that is 1.5 s. */
const LONGEST_SHARE = 0.3;

const withLimit = (scenarios) =>
  fc.tuple(scenarios, oneOf(...RATES), oneOf(1, 2, 5, 100)).map(([scenario, maxRunsPerSecond, maxConcurrency]) => ({
    ...scenario,
    messages: scenario.messages.map((message) => ({ ...message, share: Math.min(message.share, LONGEST_SHARE) })),
    settings: { ...scenario.settings, maxRunsPerSecond, maxConcurrency },
  }));

export const limitedTroubles = withLimit(fc.oneof(anything, anything, failures, holds, closedGroups));

/** Sound messages, in enough groups and with enough invocations to fill the rate. */
export const limitedBacklogs = fc
  .record({
    maxRunsPerSecond: oneOf(...RATES),
    share: oneOf(0.001, 0.001, 0.03, 0.2),
    groups: oneOf(1, 7, 50, 200),
    spareConcurrency: oneOf(0, 0, 2, 100),
    batchSize: ROOMY.batchSize,
    seed: upTo(1, 1_000_000),
  })
  .map(({ share, groups, spareConcurrency, maxRunsPerSecond, batchSize, seed }) => {
    const timeoutSeconds = 30;
    // A run takes its own time, and up to 20 ms for its booking.
    const needed = Math.ceil(maxRunsPerSecond * (share * timeoutSeconds + 0.02));
    const maxConcurrency = Math.min(needed + spareConcurrency, 100);
    const limits = {
      timeoutSeconds,
      visibilityTimeoutSeconds: 180,
      maxReceiveCount: 1_000,
      retentionSeconds: 1_209_600,
    };
    return {
      messages: dealt({ count: 200, groups }).map((message) => ({ ...message, share })),
      options: { attempts: 1, flaky: { attempts: 1 } },
      settings: { ...limits, maxRunsPerSecond, maxConcurrency, batchSize, seed, faults: {} },
      groupsToFillRate: needed <= Math.min(groups, 5) ? needed : undefined,
    };
  });
