// Prints the table of docs/outages.md: `npx tsx bench/outages.ts [SEEDS]`. All of it is virtual time in the simulator.

import { type FifoHandlerOptions, fifoHandler } from 'sqs-unjam';
import { elapsedSeconds, type MessageToSend, simulate } from 'sqs-unjam/testing';

const MINUTE = 60;
const HOUR = 3_600;

interface Scenario {
  readonly messages: readonly MessageToSend[];
  readonly seconds: number;
  /** Whether this group's runs go on succeeding. */
  readonly isUnaffected?: (groupId: string) => boolean;
  readonly error?: Error;
}

function traffic(count: number, groups: number, gapSeconds = 0, prefix = 'g'): MessageToSend[] {
  const message = (index: number): MessageToSend => ({
    groupId: prefix + (index % groups),
    body: String(index),
    atSeconds: index * gapSeconds,
  });
  return Array.from({ length: count }, (_, index) => message(index));
}

const seconds = 30 * MINUTE;
const SCENARIOS: Readonly<Record<string, Scenario>> = {
  '30 minutes, 50 groups': { messages: traffic(1_000, 50), seconds },
  '30 minutes, 2 groups': { messages: traffic(1_000, 2), seconds },
  '30 minutes, one new group every five': { messages: traffic(6, 6, 5 * MINUTE), seconds },
  '6 hours, 50 groups': { messages: traffic(1_000, 50), seconds: 6 * HOUR },
  '30 minutes, one group, refused connections': {
    messages: traffic(1_000, 1),
    seconds,
    error: Object.assign(new Error('connect'), { code: 'ECONNREFUSED' }),
  },
  '30 minutes, one group, plain errors': { messages: traffic(1_000, 1), seconds },
  '30 minutes, 50 groups, and a heartbeat a minute that succeeds': {
    messages: [...traffic(1_000, 50), ...traffic(30, 1, MINUTE, 'heartbeat')],
    seconds,
    isUnaffected: (groupId) => groupId.startsWith('heartbeat'),
  },
  '30 minutes, 25 of 50 busy groups': {
    messages: traffic(1_000, 50, 1.8),
    seconds,
    isUnaffected: (groupId) => Number(groupId.slice(1)) < 25,
  },
};

async function deadLetters(scenario: Scenario, outage: FifoHandlerOptions['outage'], seed: number): Promise<number> {
  const { messages, seconds, isUnaffected, error = new Error('down') } = scenario;
  const handler = fifoHandler(
    ({ groupId }) => {
      if (elapsedSeconds() < seconds && !isUnaffected?.(groupId)) throw error;
    },
    { outage },
  );
  return (await simulate(handler, messages, { seed })).deadLetters.length;
}

async function main(seeds: number): Promise<void> {
  console.log('| Outage | `outage: false` | Default | `healthCheck` |\n|---|---|---|---|');
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    const cells: string[] = [];
    for (const outage of [false, true, { healthCheck: () => elapsedSeconds() >= scenario.seconds }]) {
      const counts: number[] = [];
      for (let seed = 1; seed <= seeds; seed++) counts.push(await deadLetters(scenario, outage, seed));
      cells.push([...new Set([Math.min(...counts), Math.max(...counts)])].join(' to '));
    }
    console.log(`| ${name} | ${cells.join(' | ')} |`);
  }
}

void main(Number(process.argv[2] ?? 5));
