import { type ExecFileOptions, execFile } from 'node:child_process';
import { ROOT } from '../../support/manual.js';

interface Ended {
  readonly code: number | string;
  readonly stdout: string;
  readonly stderr: string;
}

function node(args: readonly string[], options: ExecFileOptions = {}): Promise<Ended> {
  return new Promise((resolve) => {
    // Under jest, process.env is a copy that a child does not get unless it is passed.
    const all = { cwd: ROOT, env: process.env, ...options, encoding: 'utf8' as const };
    execFile(process.execPath, args, all, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? 'killed') : 0, stdout, stderr }),
    ).stdin?.end();
  });
}

export async function cdk(args: readonly string[], options?: ExecFileOptions): Promise<void> {
  const { code, stdout, stderr } = await node([require.resolve('aws-cdk/bin/cdk'), ...args, '--no-notices'], options);
  if (code !== 0) throw new Error(`cdk ${args.join(' ')} failed:\n${stdout}${stderr}`);
}

/** As run.ts has built it. Tests poll with the command, and through tsx each call would take several times the CPU. */
export function unjam(...args: string[]): Promise<Ended> {
  return node(['dist/bin/unjam.js', ...args]);
}

/** The JSON of a command that must succeed. */
export async function resultOf(...args: string[]) {
  const ended = await unjam(...args, '--json');
  expect(ended).toMatchObject({ code: 0 });
  return JSON.parse(ended.stdout);
}
