// Prints the two tables of docs/outages.md: what an outage costs, and what telling it from a poison costs.
// `npx tsx bench/outages.ts [PATTERN]` runs the rows whose names match. All of it is virtual time in the simulator.

import { type FifoHandlerOptions, fifoHandler } from 'sqs-unjam';
import { elapsedSeconds, type MessageToSend, type Simulation, simulate, sleep } from 'sqs-unjam/testing';
import { seeded } from '../lib/testing/random.js';
import { range } from './measure.js';

const MINUTE = 60;
const HOUR = 3_600;
const SEEDS = [1, 2, 3];
const WORK_SECONDS = 0.02;

const PLAIN = new Error('the dependency is down');
const REFUSED = Object.assign(new Error('connect ECONNREFUSED 127.0.0.1:5432'), { code: 'ECONNREFUSED' });
/** A message with one of these bodies always fails. */
const POISONS: Readonly<Record<string, Error>> = {
  poison: new TypeError('the order has no customer'),
  'poison 503': Object.assign(new Error('Request failed with status code 503'), { status: 503 }),
};

interface Traffic {
  readonly gapSeconds?: number;
  readonly fromSeconds?: number;
  readonly prefix?: string;
  readonly body?: (index: number) => string | false;
}

/** `count` messages dealt to the groups in turn. They are healthy unless `body` names a poison. */
function traffic(count: number, groups: number, options: Traffic = {}): MessageToSend[] {
  const { gapSeconds = 0, fromSeconds = 0, prefix = 'g', body } = options;
  return range(count).map((index) => ({
    groupId: prefix + (index % groups),
    body: body?.(index) || 'healthy',
    atSeconds: fromSeconds + index * gapSeconds,
  }));
}

/** Messages that do not need the dependency, each in a group of its own. */
const strays = (count: number, gapSeconds: number, fromSeconds = gapSeconds): MessageToSend[] =>
  traffic(count, count, { gapSeconds, fromSeconds, prefix: 'stray' });

const poisons = (count: number, groups: number, body = 'poison'): MessageToSend[] =>
  traffic(count, groups, { body: () => body });

const numberOf = (groupId: string): number => Number(groupId.slice(1));

interface Outage {
  readonly name: string;
  /** The most healthy dead letters that the rule is meant to allow, with a plain error and with a refused connection. */
  readonly goal: readonly [plain: number | undefined, refused: number];
  readonly messages: readonly MessageToSend[];
  readonly fromSeconds?: number;
  /** @default - 30 minutes */
  readonly seconds?: number;
  /** @default - all of them */
  readonly affects?: (groupId: string) => boolean;
  /** @default 1 */
  readonly shareThatFails?: number;
}

const OUTAGES: readonly Outage[] = [
  { name: '30 min, 400 messages in 50 groups', goal: [0, 0], messages: traffic(400, 50) },
  { name: '30 min, 60 in 3 groups', goal: [0, 0], messages: traffic(60, 3) },
  { name: '30 min, 60 in 2 groups', goal: [2, 0], messages: traffic(60, 2) },
  { name: '30 min, 30 in one group', goal: [14, 0], messages: traffic(30, 1) },
  {
    name: '30 min, 40 groups of one, and one success at 70 s',
    goal: [0, 0],
    messages: [...traffic(40, 40), ...strays(1, 70)],
  },
  {
    name: '30 min, 400 in 50 groups, and a success a minute',
    goal: [0, 0],
    messages: [...traffic(400, 50), ...strays(30, MINUTE)],
  },
  {
    name: '30 min, 25 of 50 groups down, a message every 1.8 s',
    goal: [186, 0],
    messages: traffic(1_000, 50, { gapSeconds: 1.8 }),
    affects: (groupId) => numberOf(groupId) >= 25,
  },
  {
    name: '10 min, 10 of 30 groups down, a message every 2 s',
    goal: [undefined, 0],
    messages: traffic(300, 30, { gapSeconds: 2 }),
    seconds: 10 * MINUTE,
    affects: (groupId) => numberOf(groupId) % 3 === 0,
  },
  {
    name: '20 min in which 90% of runs fail, 70 in 10 groups',
    goal: [6, 0],
    messages: traffic(70, 10),
    seconds: 20 * MINUTE,
    shareThatFails: 0.9,
  },
  { name: '6 h, 400 in 20 groups', goal: [5, 0], messages: traffic(400, 20), seconds: 6 * HOUR },
  {
    name: '30 min, 60 in 30 groups, soon after poisons of another cause were given up',
    goal: [0, 0],
    messages: [...poisons(3, 3), ...traffic(3, 3), ...traffic(60, 30, { fromSeconds: 90 * MINUTE, prefix: 'h' })],
    fromSeconds: 90 * MINUTE,
  },
];

interface Flood {
  readonly name: string;
  /** The longest wait of a healthy message that the rule is meant to allow. */
  readonly goalSeconds: number;
  readonly messages: readonly MessageToSend[];
}

function scattered(share: number): MessageToSend[] {
  const random = seeded(1);
  return traffic(1_000, 50, { body: () => random() < share && 'poison' });
}

const TEN_DEEP = [...poisons(50, 5), ...traffic(5, 5)];
/** A message every 10 s for two hours, in groups that have no poison. */
const BUSY = traffic(720, 20, { gapSeconds: 10, prefix: 'h' });

const FLOODS: readonly Flood[] = [
  { name: '2% poison, 1,000 messages in 50 groups', goalSeconds: 4 * MINUTE, messages: scattered(0.02) },
  { name: '10% poison, 1,000 messages in 50 groups', goalSeconds: 13 * MINUTE, messages: scattered(0.1) },
  {
    name: '30 groups of one poison, the last with a follower',
    goalSeconds: HOUR,
    messages: [...poisons(30, 30), { groupId: 'g29', body: 'healthy' }],
  },
  {
    name: 'Three poisons lead the only three groups',
    goalSeconds: 70 * MINUTE,
    messages: [...poisons(3, 3), ...traffic(3, 3)],
  },
  { name: 'Poisons ten deep in five groups', goalSeconds: 10.5 * HOUR, messages: TEN_DEEP },
  {
    name: 'The ten deep, with a success every 15 minutes',
    goalSeconds: 7.6 * HOUR,
    messages: [...TEN_DEEP, ...strays(48, 15 * MINUTE)],
  },
  {
    name: 'One poison whose error is a 503, on a busy queue',
    goalSeconds: 65 * MINUTE,
    messages: [...poisons(1, 1, 'poison 503'), ...traffic(1, 1), ...BUSY],
  },
  {
    name: 'Five of a group’s ten messages are such poisons, on a busy queue',
    goalSeconds: 56 * MINUTE,
    messages: [...traffic(10, 1, { body: (index) => index % 2 === 0 && 'poison 503' }), ...BUSY],
  },
  {
    name: 'Three such poisons lead the only three groups',
    goalSeconds: 8.3 * HOUR,
    messages: [...poisons(3, 3, 'poison 503'), ...traffic(3, 3)],
  },
];

async function work(body: string): Promise<void> {
  await sleep(WORK_SECONDS);
  if (POISONS[body]) throw POISONS[body];
}

/** The worst figure of the seeds. */
async function worst(figure: (seed: number) => Promise<number>): Promise<number> {
  const figures: number[] = [];
  for (const seed of SEEDS) figures.push(await figure(seed));
  return Math.max(...figures);
}

function isDown({ fromSeconds = 0, seconds = 30 * MINUTE, affects }: Outage, groupId: string): boolean {
  const now = elapsedSeconds();
  return (
    now >= fromSeconds && now < fromSeconds + seconds && !groupId.startsWith('stray') && affects?.(groupId) !== false
  );
}

function healthyDeadLetters(outage: Outage, error: Error, options: FifoHandlerOptions = {}): Promise<number> {
  return worst(async (seed) => {
    const random = seeded(seed);
    const handler = fifoHandler(async ({ body, groupId }) => {
      await work(body);
      if (isDown(outage, groupId) && random() < (outage.shareThatFails ?? 1)) throw error;
    }, options);
    const { deadLetters } = await simulate(handler, outage.messages, { seed });
    return deadLetters.filter(({ body }) => body === 'healthy').length;
  });
}

async function outageRow(outage: Outage): Promise<unknown[]> {
  // The check knows that the dependency is down, and not for whom.
  const healthCheck = (): boolean => !isDown({ ...outage, affects: undefined }, '');
  return [
    outage.name,
    await healthyDeadLetters(outage, PLAIN),
    await healthyDeadLetters(outage, REFUSED),
    outage.goal.map((goal) => goal ?? '-').join(' and '),
    await healthyDeadLetters(outage, PLAIN, { outage: { healthCheck } }),
    await healthyDeadLetters(outage, PLAIN, { outage: false }),
  ];
}

const duration = (seconds: number): string =>
  seconds < 2 * HOUR ? `${Math.round(seconds / MINUTE)} min` : `${(seconds / HOUR).toFixed(1)} h`;

async function floodRow({ name, goalSeconds, messages }: Flood): Promise<unknown[]> {
  const handler = fifoHandler(({ body }) => work(body));
  const simulations: Simulation[] = [];
  for (const seed of SEEDS) simulations.push(await simulate(handler, messages, { seed }));
  const all = simulations.flatMap((simulation) => simulation.messages);
  const waits = all.map(({ body, endedAtSeconds }, index) =>
    body === 'healthy' ? endedAtSeconds - (messages[index % messages.length]?.atSeconds ?? 0) : 0,
  );
  return [
    name,
    duration(Math.max(...waits)),
    duration(goalSeconds),
    Math.max(...all.map(({ runs }) => runs)),
    Math.max(...simulations.map(({ awsCalls }) => awsCalls.PutItem ?? 0)),
  ];
}

async function print<Row extends { name: string }>(
  headings: readonly string[],
  rows: readonly Row[],
  measure: (row: Row) => Promise<unknown[]>,
): Promise<void> {
  const pattern = new RegExp(process.argv[2] ?? '', 'i');
  const selected = rows.filter(({ name }) => pattern.test(`${headings[0]}: ${name}`));
  if (selected.length > 0) console.log(`\n| ${headings.join(' | ')} |\n${'|---'.repeat(headings.length)}|`);
  for (const row of selected) console.log(`| ${(await measure(row)).join(' | ')} |`);
}

async function main(): Promise<void> {
  const errors = ['Plain error', 'Refused connection', 'Goal', '`healthCheck`', '`outage: false`'];
  await print(['Outage', ...errors], OUTAGES, outageRow);
  const costs = ['Longest wait of a healthy message', 'Goal', 'Most runs of a poison', 'Ledger writes'];
  await print(['No outage', ...costs], FLOODS, floodRow);
}

void main();
