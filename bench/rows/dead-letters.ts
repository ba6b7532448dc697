import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { dynamoTable } from '../../lambda/aws/table.js';
import { NO_HISTORY } from '../../lambda/core/history.js';
import { toHistoryRow } from '../../lambda/core/history-row.js';
import { type Verdict, withVerdict } from '../../lambda/core/verdict.js';
import { offlineEnvironment } from '../../lib/local/offline.js';
import { type LocalServer, startServer } from '../../lib/local/server.js';
import { range } from '../measure.js';
import { UNJAM } from './scaling.js';

export const LETTER_COUNTS = [1_000, 10_000] as const;
const ERRORS = ['Error: order N has no stock', 'Error: card N was declined', 'TypeError: price is undefined'];
/** Loaded into the command's process, to print what it used as its last line. */
const USAGE = 'data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))';

export interface Usage {
  readonly work: string;
  readonly ms: number;
  /** The command's own, without that of the local queue and ledger. */
  readonly cpuMs: number;
  readonly peakMegabytes: number;
}

/** Three causes, with bodies of 1 KB. A fifth of the letters are in one group, and the others in groups of ten or so. */
async function fill(server: LocalServer, count: number): Promise<string> {
  const deadLetterQueue = server.sqs.createQueue('dead-letters.fifo');
  const queue = server.sqs.createQueue('queue.fifo', { redrive: { deadLetterQueue, maxReceiveCount: 5 } });
  await server.createLedger('ledger');
  const table = dynamoTable('ledger', new DynamoDBClient({ endpoint: server.endpoint }));
  for (const index of range(count)) {
    // dynalite's index tells a group's rows apart by 24 bits of their id's hash. These ids have no collision.
    const [id, body] = [`letter-${index}`, `${index}`.padEnd(1000)];
    const groupId = index % 5 === 0 ? 'deep' : `g${index % (count / 10)}`;
    const error = String(ERRORS[index % ERRORS.length]).replace('N', `${index}`);
    const verdict: Verdict = { reason: 'attempts-exhausted', error, attempts: 3, at: new Date().toISOString() };
    const attributes = withVerdict(body, {}, { ...verdict, queue: queue.name });
    deadLetterQueue.send({ groupId, body, deduplicationId: id, attributes });
    await table.write(
      toHistoryRow(queue.name, { id, groupId }, { ...NO_HISTORY, version: 1, state: { name: 'settled', verdict } }),
    );
  }
  return server.sqs.urlOf(queue);
}

/** One operator's commands in turn, each a process, on `count` dead letters and their ledger. */
export async function deadLetterCommands(count: number, folder: string): Promise<Usage[]> {
  const server = await startServer();
  try {
    const queueUrl = await fill(server, count);
    const env = { ...offlineEnvironment(server.endpoint), UNJAM_QUEUE_URL: queueUrl, UNJAM_LEDGER_TABLE: 'ledger' };
    const cwd = mkdtempSync(join(folder, 'letters-'));
    const usages: Usage[] = [];

    async function measure(work: string): Promise<Record<string, number>> {
      const start = performance.now();
      // A redrive that leaves matches behind exits with 1, so the results are checked instead.
      const [stdout, stderr] = await new Promise<[string, string]>((resolve) => {
        const words = ['--import', USAGE, UNJAM, ...work.split(' '), '--json'];
        execFile(process.execPath, words, { env, cwd, maxBuffer: Infinity }, (_, out, err) => resolve([out, err]));
      });
      const used: NodeJS.ResourceUsage = JSON.parse(stderr.trim().split('\n').at(-1) ?? '');
      const cpuMs = (used.userCPUTime + used.systemCPUTime) / 1000;
      usages.push({ work, ms: performance.now() - start, cpuMs, peakMegabytes: used.maxRSS / 1024 });
      return JSON.parse(stdout);
    }

    const { listed } = await measure('dlq summary');
    const { redriven = 0 } = await measure('dlq redrive --error declined --yes');
    const { drained = 0 } = await measure('dlq drain rest.jsonl');
    if (listed !== count || redriven < count / 4 || redriven + drained !== count) {
      throw new Error(`Of ${count} dead letters, ${listed} were listed, ${redriven} redriven and ${drained} drained.`);
    }
    return usages;
  } finally {
    await server.stop();
  }
}
