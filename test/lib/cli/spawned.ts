import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import { offlineEnvironment } from '../../../lib/local/offline.js';
import { ROOT } from '../../support/manual.js';
import { useServer } from '../producer/support.js';
import { fixtures } from './support.js';

/** Puts the command, less `demo` and `dev`, into one file, which starts faster than tsx. Returns its path. */
export function bundleCommand(folder) {
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
  const external = ['./commands/demo.js', './commands/dev.js'];
  const entryPoints = [join(ROOT, 'bin/unjam.ts')];
  buildSync({ entryPoints, outdir: folder, bundle: true, platform: 'node', packages: 'external', external });
  return join(folder, 'unjam.js');
}

/**
 * The command as a real process against a local server, for what only a process has: signals, pipes, a terminal and
 * the SDK's search for credentials. Each run costs ten times as much as one of in-process.ts.
 */
export function useSpawnedCommand() {
  const local = useServer();
  let home;
  let program;
  beforeAll(() => {
    home = mkdtempSync(join(tmpdir(), 'unjam-test-'));
    program = bundleCommand(home);
  });
  afterAll(() => rmSync(home, { recursive: true }));

  /** A fresh queue and an empty folder, and the command set up for both. */
  function setUp(settings = {}) {
    const made = local.createQueue(settings);
    const cwd = mkdtempSync(join(home, 'run-'));
    const env = { ...offlineEnvironment(local.server.endpoint), UNJAM_QUEUE_URL: made.queueUrl };

    /** An `input` of `null` leaves standard input open. */
    function run(file, words, input) {
      const child = spawn(file, words, { cwd, env });
      child.stdin.on('error', () => {});
      if (input !== null) child.stdin.end(input);
      const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
      return { child, ended: ended.then(([stdout, stderr, [code]]) => ({ code, stdout, stderr })) };
    }
    const start = (command, input = '') => run(process.execPath, [program, ...command.split(' ')], input);
    const unjam = (command, input = '') => start(command, input).ended;
    const script = (line) => `unjam() { '${process.execPath}' '${program}' "$@"; }; ${line}`;
    const inShell = (line) => run('sh', ['-c', script(line)], '').ended;
    /** Linux only. The child's standard streams are the keyboard and the screen. */
    const inTerminal = (line) => run('script', ['-qec', script(line), '/dev/null'], null);

    return { ...fixtures(made, cwd, unjam), env, start, inShell, inTerminal };
  }
  return { local, setUp };
}
