import fc from 'fast-check';
import { REASONS } from '../../../lambda/core/verdict.js';
import { actOut } from './act-out.js';
import { CHECKS, judge } from './checks/index.js';
import { GENERATORS } from './generators.js';

const USUAL_RUNS = Object.values(GENERATORS).reduce((sum, { runs }) => sum + runs, 0);
const RUNS = Number(process.env.PROPERTY_RUNS ?? USUAL_RUNS);
const seed = Number(process.env.PROPERTY_SEED ?? 1);

test.each(Object.entries(GENERATORS))(
  'the guarantees hold for %s',
  async (title, { scenarios, runs, least }) => {
    const numRuns = Math.ceil((runs * RUNS) / USUAL_RUNS);
    const hits = {};
    const property = fc.asyncProperty(scenarios, async (scenario) => {
      const happened = await actOut(scenario);
      const { breaches, reached } = judge(scenario, happened);
      if (breaches.length > 0) throw new Error(`${breaches.join('\n')}\n${happened.simulation.timeline}`);
      const reasons = happened.simulation.messages.flatMap(({ verdict }) => verdict?.reason ?? []);
      const events = happened.simulation.log.map(({ event }) => event);
      for (const name of new Set([...reached, ...reasons, ...events])) hits[name] = (hits[name] ?? 0) + 1;
    });
    // Without `unbiased`, fast-check favours the ends of each list, and the hits would depend on the number of runs.
    await fc.assert(property, { numRuns, seed, unbiased: true, includeErrorInReport: true });

    if (process.env.PROPERTY_RUNS) console.log(`Of ${numRuns} scenarios of ${title}:`, hits);
    const tooSeldom = Object.entries(least).filter(([name, percent]) => !(hits[name] >= (numRuns * percent) / 100));
    expect(tooSeldom.map(([name]) => `${name}: ${hits[name] ?? 0} of ${numRuns}`)).toEqual([]);
  },
  Math.max(RUNS * 500, 600_000),
);

test('every check and every reason has a generator that must reach it', () => {
  const demanded = Object.values(GENERATORS).flatMap(({ least }) => Object.keys(least));
  expect(Object.keys({ ...CHECKS, ...REASONS }).filter((name) => !demanded.includes(name))).toEqual([]);
});
