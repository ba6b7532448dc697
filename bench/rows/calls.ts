import { fifoHandler } from 'sqs-unjam';
import { type Simulation, simulate } from 'sqs-unjam/testing';
import { ATTEMPTS, type Mix, Workload } from '../workload.js';

export interface Calls extends Pick<Simulation, 'awsCalls' | 'invocations'> {
  readonly work: string;
  readonly failures: number;
}

async function callsOf(work: string, mix: Mix): Promise<Calls> {
  const workload = new Workload(mix, 1);
  const handler = fifoHandler(({ body }) => workload.run(body), { attempts: ATTEMPTS });
  const { awsCalls, invocations, log } = await simulate(handler, workload.messages);
  const failures = log.filter(({ event }) => event === 'retry' || event === 'dead-letter').length;
  return { work, awsCalls, invocations, failures };
}

/** The handler's own AWS calls for 10,000 messages in 500 groups. */
export async function calls(): Promise<Calls[]> {
  const healthy = { messages: 10_000, groups: 500, poison: 0, flaky: 0 };
  return [
    await callsOf('None fail', healthy),
    await callsOf('1% flaky', { ...healthy, flaky: 0.01 }),
    await callsOf('1% poison', { ...healthy, poison: 0.01 }),
    await callsOf('10% poison', { ...healthy, poison: 0.1 }),
  ];
}
