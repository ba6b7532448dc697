import { fifoBatchHandler } from 'sqs-unjam';
import { simulate, sleep } from 'sqs-unjam/testing';
import type { Comparison } from '../measure.js';
import { ATTEMPTS, Workload } from '../workload.js';
import { type Handler, powertools } from './outcomes.js';

const ROUND_TRIP_SECONDS = 0.02;

type Insert = (bodies: readonly string[]) => Promise<void>;

/** What a user writes first: one statement for the batch, which fails as a whole. */
const byHand =
  (insert: Insert): Handler =>
  ({ Records }) =>
    insert(Records.map(({ body }) => body));

async function drain(
  handlerFor: (insert: Insert) => Handler,
  maxReceiveCount?: number,
): Promise<{ seconds: number; healthyDeadLettered: number }> {
  const workload = new Workload({ messages: 10_000, groups: 1, poison: 0.005, flaky: 0 }, 1);
  let roundTrips = 0;
  const insert: Insert = async (bodies) => {
    roundTrips++;
    await sleep(ROUND_TRIP_SECONDS);
    if (bodies.some((body) => workload.isPoison(body))) throw new Error('it failed');
  };
  const { deadLetters } = await simulate(handlerFor(insert), workload.messages, { maxReceiveCount });
  const healthyDeadLettered = deadLetters.filter(({ body }) => !workload.isPoison(body)).length;
  return { seconds: roundTrips * ROUND_TRIP_SECONDS, healthyDeadLettered };
}

/** One group's backlog, where a round trip takes as long for ten messages as for one. */
export async function batchFunctions(): Promise<Comparison[]> {
  const ours = await drain((insert) =>
    fifoBatchHandler((messages) => insert(messages.map(({ body }) => body)), { attempts: ATTEMPTS }),
  );
  const singly = await drain((insert) => powertools((body) => insert([body])), ATTEMPTS);
  const bulk = await drain(byHand, ATTEMPTS);
  const time = { work: 'Bulk: time in your function', unit: 's', ours: ours.seconds };
  const lost = { work: 'Bulk: healthy dead letters', unit: '', ours: ours.healthyDeadLettered };
  return [
    { ...time, peerName: 'Powertools', peer: singly.seconds },
    { ...time, peerName: 'Hand-written', peer: bulk.seconds },
    { ...lost, peerName: 'Hand-written', peer: bulk.healthyDeadLettered },
  ];
}
