import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { table } from '../lib/cli/terminal.js';
import { goOffline } from '../lib/local/offline.js';
import { buildBundles } from './bundles.js';
import { chart } from './chart.js';
import { type Comparison, figure } from './measure.js';
import { batches } from './rows/batches.js';
import { calls } from './rows/calls.js';
import { coldStart } from './rows/cold-start.js';
import { deadLetterCommands, LETTER_COUNTS } from './rows/dead-letters.js';
import { GROUP_COUNTS, operating } from './rows/groups.js';
import { comparisonsOf, outcomes } from './rows/outcomes.js';
import { producers } from './rows/producer.js';
import { scaling, startUp } from './rows/scaling.js';

const CALLS = ['PutItem', 'BatchGetItem', 'ChangeMessageVisibilityBatch', 'SendMessage'] as const;

const show = (...contents: Parameters<typeof table>): void => console.log(`\n${table(...contents)}`);

async function besidePeers(folder: string): Promise<Comparison[]> {
  const bundles = buildBundles(folder);
  // Timings come first: a simulation turns on Node's async hooks, which slow every later promise.
  const timings = [...(await batches(bundles)), await coldStart(bundles), ...(await producers())];
  const all = await outcomes();
  show(
    ['Handler', 'Healthy dead-lettered', 'Runs out of order', 'Drained in (s)', 'Invocations'],
    Object.values(all).map((one) => [
      one.name,
      one.healthyDeadLettered,
      one.overtaken,
      Math.round(one.drainSeconds),
      one.invocations,
    ]),
  );
  const comparisons = [...comparisonsOf(all), ...timings];
  show(
    ['Work', 'Peer', 'Theirs', 'Ours', 'Ratio'],
    comparisons.map(({ work, peerName, unit, peer, ours }) => [
      work,
      peerName,
      `${figure(peer)} ${unit}`,
      `${figure(ours)} ${unit}`,
      ours > 0 ? `${figure(peer / ours)}x` : '',
    ]),
  );
  return comparisons;
}

async function onItsOwn(folder: string): Promise<void> {
  show(
    ['Of 10,000 messages', 'Failures', 'Redeliveries', 'Invocations', ...CALLS],
    (await calls()).map(({ work, failures, redeliveries, invocations, awsCalls }) => [
      work,
      failures,
      redeliveries,
      invocations,
      ...CALLS.map((name) => awsCalls[name] ?? 0),
    ]),
  );
  show(
    ['Work', 'Messages', 'ms', 'ms for 10 times as many'],
    (await scaling(folder)).map(({ work, size, usual, tenfold }) => [
      work,
      size,
      Math.round(usual),
      Math.round(tenfold),
    ]),
  );
  show(['Command', ...GROUP_COUNTS.map((count) => `ms for ${figure(count)} held groups`)], await operating());
}

async function onDeadLetters(folder: string): Promise<void> {
  const rows: (string | number)[][] = [];
  for (const count of LETTER_COUNTS) {
    for (const { work, ms, cpuMs, peakMegabytes } of await deadLetterCommands(count, folder)) {
      rows.push([work, count, ...[ms, cpuMs, peakMegabytes].map(Math.round)]);
    }
  }
  show(['Command (one run)', 'Dead letters', 'ms', 'Its CPU (ms)', 'Its peak memory (MB)'], rows);
}

async function main(): Promise<void> {
  const { values } = parseArgs({ options: { chart: { type: 'string' } } });
  goOffline();
  const folder = mkdtempSync(join(tmpdir(), 'unjam-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));

  console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}. All figures are medians.`);
  console.log(await startUp());
  const comparisons = await besidePeers(folder);
  if (values.chart) writeFileSync(values.chart, chart(comparisons));
  await onItsOwn(folder);
  await onDeadLetters(folder);
}

void main();
