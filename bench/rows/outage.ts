import { fifoHandler } from 'sqs-unjam';
import { type SimulationSettings, scriptOutage, simulate } from 'sqs-unjam/testing';
import { DEFAULT_ATTEMPTS } from '../../lambda/policy/backstop.js';
import { type Comparison, median, range } from '../measure.js';
import { type Handler, powertools, SEEDS } from './outcomes.js';

const MESSAGES = range(1_000).map((index) => ({ groupId: `g${index % 50}`, body: `${index}`, atSeconds: index * 2 }));

async function deadLettersOf(handler: Handler, settings: SimulationSettings): Promise<number> {
  const counts: number[] = [];
  for (const seed of SEEDS) counts.push((await simulate(handler, MESSAGES, { ...settings, seed })).deadLetters.length);
  return median(counts);
}

/** Healthy messages arrive every 2 s. From the first minute on, the runs of those that it `affects` throw for 30 minutes. */
async function compare(work: string, affects: (index: number) => boolean, error?: Error): Promise<Comparison> {
  const dependency = scriptOutage({ fromSeconds: 60, untilSeconds: 60 + 1_800, error });
  const run = async (body: string): Promise<void> => (affects(Number(body)) ? dependency() : undefined);
  const ours = fifoHandler(({ body }) => run(body));
  return {
    work,
    peerName: 'Powertools',
    unit: '',
    peer: await deadLettersOf(powertools(run), { maxReceiveCount: DEFAULT_ATTEMPTS }),
    ours: await deadLettersOf(ours, {}),
  };
}

export const outage = (): Promise<Comparison> => compare('Dead letters in a 30-minute outage', () => true);

/** One group in five is down. Only an error that names an outage can tell that from poisons, so both kinds are shown. */
export async function partialOutages(): Promise<Comparison[]> {
  const isDown = (index: number): boolean => index % 5 === 0;
  const refused = Object.assign(new Error('connect ECONNREFUSED'), { code: 'ECONNREFUSED' });
  return [
    await compare('The same, if 10 of 50 groups are refused', isDown, refused),
    await compare('The same, if those 10 get a plain error', isDown),
  ];
}
