import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, open, readFile, realpath, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { build } from 'esbuild';
import { ROOT } from '../../support/manual.js';
import { installedPython } from './install.js';
import type { Started } from './started.js';

const CACHE = join(ROOT, '.cache/localstack');

export async function startInPython(endpoint: URL, signal: AbortSignal): Promise<Started> {
  await mkdir(CACHE, { recursive: true });
  // The real path, so that checkouts which link to one cache share its install.
  const python = await installedPython(join(await realpath(CACHE), 'python'), signal);
  const scratch = await mkdtemp(join(tmpdir(), 'unjam-localstack-'));
  const logPath = join(CACHE, `${endpoint.port}.log`);
  const log = await open(logPath, 'w');
  const launcher = spawn(python, ['-u', join(__dirname, '../python/launcher.py')], {
    cwd: scratch,
    detached: true,
    stdio: ['pipe', log.fd, log.fd],
    // Nothing else is passed on: LocalStack reads hundreds of variables, some as plain as DEBUG.
    env: {
      ...parseEnv(await readFile(join(__dirname, '../localstack.env'), 'utf8')),
      PATH: process.env.PATH,
      HOME: scratch,
      TMPDIR: scratch,
      FILESYSTEM_ROOT: scratch,
      GATEWAY_LISTEN: endpoint.host,
      LOCALSTACK_HOST: endpoint.host,
      OVERRIDE_IN_DOCKER: '0',
      DOCKER_CMD: 'false',
      DOCKER_BRIDGE_IP: endpoint.hostname,
      AWS_EC2_METADATA_DISABLED: 'true',
      LAUNCHER_NODE: process.execPath,
      LAUNCHER_DYNALITE: require.resolve('dynalite/cli.js'),
      LAUNCHER_RUNTIME: await prepareRuntime(scratch),
    },
  });
  const exited = once(launcher, 'exit');
  await log.close();
  return {
    how: 'from Python',
    whereToLook: `Its log is ${logPath}`,
    hasFailed: () => launcher.exitCode !== null || launcher.signalCode !== null,
    async stop() {
      launcher.stdin?.end();
      await exited;
      await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

/** LocalStack unpacks functions below `scratch`, where they find the AWS SDK and no other package, as on Lambda. */
async function prepareRuntime(scratch: string): Promise<string> {
  await mkdir(join(scratch, 'node_modules'));
  await symlink(join(ROOT, 'node_modules/@aws-sdk'), join(scratch, 'node_modules/@aws-sdk'));
  const outfile = join(scratch, 'runtime.js');
  await build({ entryPoints: [join(ROOT, 'lib/local/runtime-child.ts')], outfile, bundle: true, platform: 'node' });
  return outfile;
}
