import fc from 'fast-check';
import { REASONS } from '../../../lambda/core/verdict.js';
import { actOut } from './act-out.js';
import { breachesOf } from './guarantees.js';
import { scenarios } from './scenario.js';

const numRuns = Number(process.env.PROPERTY_RUNS ?? 300);
const seed = Number(process.env.PROPERTY_SEED ?? 1);

test(
  'the guarantees hold for random workloads, policies and faults',
  async () => {
    const reasons = new Set();
    const events = new Set();
    const property = fc.asyncProperty(scenarios, async (scenario) => {
      const happened = await actOut(scenario);
      for (const { verdict } of happened.simulation.messages) if (verdict) reasons.add(verdict.reason);
      for (const { event } of happened.simulation.log) events.add(event);
      const breaches = breachesOf(scenario, happened);
      if (breaches.length > 0) throw new Error(`${breaches.join('\n')}\n${happened.simulation.timeline}`);
    });
    await fc.assert(property, { numRuns, seed, includeErrorInReport: true });
    expect([...reasons].sort()).toEqual(Object.keys(REASONS).sort());
    expect([...events]).toEqual(expect.arrayContaining(['outage', 'hold', 'instruction', 'batch', 'crash', 'fence']));
  },
  Math.max(numRuns * 500, 600_000),
);
