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

/** Healthy messages arrive every 2 s, and from the first minute on every run throws a plain error for 30 minutes. */
export async function outage(): Promise<Comparison> {
  const dependency = scriptOutage({ fromSeconds: 60, untilSeconds: 60 + 1_800 });
  const run = (): Promise<void> => dependency();
  return {
    work: 'Dead letters in a 30-minute outage',
    peerName: 'Powertools',
    unit: '',
    peer: await deadLettersOf(powertools(run), { maxReceiveCount: DEFAULT_ATTEMPTS }),
    ours: await deadLettersOf(fifoHandler(run), {}),
  };
}
