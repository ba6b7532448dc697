import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import { DEFAULTS } from '../lib/audit/defaults.js';
import type { Bundle } from './bundles.js';
import type { Job, Step, Taken } from './lambda-process.js';

/** The Node of Lambda's runtime. npm fetches it once, unless this is it. */
export function findNode24(): string {
  if (process.versions.node.startsWith('24.')) return process.execPath;
  const words = ['exec', '--yes', '--no-update-notifier', '--package=node@24', '--', 'node', '-p', 'process.execPath'];
  return execFileSync('npm', words, { encoding: 'utf8' }).trim();
}

export type RunInNewProcess = (bundle: Bundle, steps: readonly Step[]) => Promise<Taken[]>;

export function processRunner(node: string, folder: string, variables: NodeJS.ProcessEnv): RunInNewProcess {
  // An ES module, like AWS's runtime client.
  const outfile = join(folder, 'lambda-process.mjs');
  const entryPoints = [join(__dirname, 'lambda-process.ts')];
  buildSync({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm' });

  return async ({ file, nodeOptions }, steps) => {
    // Lambda's own copy of the SDK is on NODE_PATH too.
    const env = {
      ...variables,
      NODE_OPTIONS: nodeOptions,
      NODE_PATH: join(__dirname, '../node_modules'),
      TMPDIR: folder,
    };
    const child = spawn(node, [outfile], { env, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] });
    const job: Job = { bundle: file, timeoutSeconds: DEFAULTS.timeoutSeconds, steps };
    child.stdin?.end(JSON.stringify(job));
    const read = (descriptor: number): Promise<string> => text(child.stdio[descriptor] as Readable);
    const [output, errors, report, [status]] = await Promise.all([read(1), read(2), read(3), once(child, 'close')]);
    if (status !== 0) throw new Error(`${file} failed: ${errors}`);

    const batches = steps.reduce((sum, { times }) => sum + times, 0);
    const lines = output.split('"_aws"').length - 1;
    if (lines !== batches) throw new Error(`${file} wrote ${lines} metrics lines for ${batches} batches.`);
    if (output.includes('"aws-fault"')) throw new Error(`${file} could not reach its queue or its ledger.`);
    return JSON.parse(report);
  };
}
