import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { SQSClient } from '@aws-sdk/client-sqs';
import { fifoHandler } from 'sqs-unjam';
import { FifoProducer } from 'sqs-unjam/producer';
import { simulate } from 'sqs-unjam/testing';
import { SQS } from '../../lambda/core/sqs.js';
import { offlineEnvironment } from '../../lib/local/offline.js';
import { runScenario } from '../../lib/local/scenario.js';
import { type LocalServer, startServer } from '../../lib/local/server.js';
import { figure, inTurn, medianOf, range, timed } from '../measure.js';
import { ATTEMPTS, USUAL_MIX, Workload } from '../workload.js';

export const UNJAM = join(__dirname, '../../dist/bin/unjam.js');
const GROUPS = 50;

export interface Scaling {
  readonly work: string;
  readonly size: number;
  /** Milliseconds at `size`, and at ten times that. */
  readonly usual: number;
  readonly tenfold: number;
}

interface Queues {
  readonly server: LocalServer;
  readonly queueUrl: string;
}

const lines = (count: number) => range(count).map((index) => ({ groupId: `g${index % GROUPS}`, body: `${index}` }));

/** Times `work`, which `prepare` returns, on new queues. It must leave `arrived` messages in the first of them. */
async function onQueues(arrived: number, prepare: (queues: Queues) => () => Promise<unknown>): Promise<number> {
  const server = await startServer();
  try {
    const deadLetterQueue = server.sqs.createQueue('dead-letters.fifo', {});
    const queue = server.sqs.createQueue('queue.fifo', { redrive: { deadLetterQueue, maxReceiveCount: 5 } });
    const ms = await timed(prepare({ server, queueUrl: server.sqs.urlOf(queue) }));
    const { visible } = queue.counts();
    if (visible !== arrived) throw new Error(`${visible} messages arrived, and ${arrived} should have.`);
    return ms;
  } finally {
    await server.stop();
  }
}

export function unjam(
  { server, queueUrl }: Pick<Queues, 'server' | 'queueUrl'>,
  ...words: string[]
): () => Promise<unknown> {
  const env = offlineEnvironment(server.endpoint);
  return () =>
    promisify(execFile)(process.execPath, [UNJAM, ...words, '--queue-url', queueUrl], { env, maxBuffer: Infinity });
}

/** Node's arguments for a process that makes one call of the built library, on the environment's queue, and prints its result. */
export function libraryCall(call: string): string[] {
  const library = JSON.stringify(join(__dirname, '../../dist/lib/operator/index.js'));
  const address = '{ queueUrl: process.env.UNJAM_QUEUE_URL, ledgerTable: process.env.UNJAM_LEDGER_TABLE }';
  return [
    '--eval',
    `require(${library}).connect(${address}).then((queue) => queue.${call}).then((it) => console.log(JSON.stringify(it)))`,
  ];
}

function simulating(messages: number): Promise<number> {
  const workload = new Workload({ ...USUAL_MIX, messages, groups: messages / 20 }, 1);
  // Only the larger backlog would pass for an outage, and so be far more than ten times the work.
  const handler = fifoHandler(({ body }) => workload.run(body), { attempts: ATTEMPTS, outage: false });
  return timed(() => simulate(handler, workload.messages));
}

async function deadLetteringLarge(count: number): Promise<number> {
  const { seconds, deadLetters } = await runScenario({
    entry: join(__dirname, '../handlers/always-fails.ts'),
    messages: lines(count).map(({ groupId, body }) => ({ groupId, body: body.padEnd(SQS.messageBytes) })),
    batchSize: 5,
    maxConcurrency: 1,
    limitSeconds: 120,
  });
  if (deadLetters.length !== count) throw new Error(`${deadLetters.length} of ${count} were dead-lettered.`);
  return seconds * 1000;
}

function sendingLarge(count: number): Promise<number> {
  const messages = lines(count).map(({ groupId, body }) => ({ groupId, body: body.padEnd(SQS.messageBytes) }));
  return onQueues(count, ({ server, queueUrl }) => {
    const client = new SQSClient({ endpoint: server.endpoint });
    return () => new FifoProducer({ queueUrl, client }).send(messages);
  });
}

/** What has no peer, at a usual size and at ten times that. Commands run as processes, from the build. */
export async function scaling(folder: string): Promise<Scaling[]> {
  const newFile = (): string => join(mkdtempSync(join(folder, 'file-')), 'messages.jsonl');
  const sendingFile = (count: number): Promise<number> => {
    const file = newFile();
    writeFileSync(
      file,
      lines(count).reduce((text, line) => `${text}${JSON.stringify(line)}\n`, ''),
    );
    return onQueues(count, (queues) => unjam(queues, 'send', file));
  };

  const results: Scaling[] = [];
  for (const [work, size, measure] of [
    ['simulate', 10_000, simulating],
    ['Dead-lettering bodies of 1 MiB', 10, deadLetteringLarge],
    ['Sending bodies of 1 MiB', 10, sendingLarge],
    ['unjam send FILE', 10_000, sendingFile],
  ] as const) {
    const usual = await medianOf(3, () => measure(size));
    results.push({ work, size, usual, tenfold: await measure(size * 10) });
  }
  return results;
}

export async function startUp(): Promise<string> {
  const run =
    (...args: string[]) =>
    () =>
      timed(() => execFileSync(process.execPath, args));
  const { peer: bare, ours: help } = await inTurn(21, run('--eval', '0'), run(UNJAM, '--help'));
  return `unjam --help takes ${figure(help)} ms, of which starting Node takes ${figure(bare)} ms.`;
}
