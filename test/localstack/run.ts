import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { offlineEnvironment } from '../../lib/local/offline.js';
import { succeeds } from './server/commands.js';
import { DEFAULT_ENDPOINT, loopbackEndpoint } from './server/endpoint.js';
import { type LocalStack, localStackAt } from './server/index.js';
import { cdk } from './support/programs.js';
import { awsEnvironment, localStackEnvironment } from './target.js';

interface Options {
  readonly endpoint: string;
  readonly python?: boolean;
  readonly serve?: boolean;
  readonly realAws?: boolean;
}

const interruption = new AbortController();
const { signal } = interruption;
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interruption.abort());

async function jest(files: readonly string[], env: NodeJS.ProcessEnv): Promise<boolean> {
  if (!(await succeeds(['npm', 'run', '--silent', 'build'], { signal }))) return false;
  const config = join(__dirname, 'jest.config.js');
  return succeeds([process.execPath, require.resolve('jest/bin/jest'), '--config', config, ...files], { env, signal });
}

async function serve(localStack: LocalStack, endpoint: URL): Promise<boolean> {
  const settings = Object.entries(offlineEnvironment(endpoint.origin, {}));
  console.log('\n# In another terminal:');
  console.log(`unset AWS_PROFILE AWS_SESSION_TOKEN $(env | grep -o '^AWS_ENDPOINT_URL_[A-Z0-9_]*')`);
  for (const [name, value] of settings) console.log(`export ${name}=${value}`);
  console.log('npx cdk bootstrap && npx cdk deploy\n');
  if (!localStack.stop) return true;
  console.error('Ctrl-C stops LocalStack and discards what was deployed to it.');
  // A signal handler alone does not keep Node running.
  const keepAlive = setInterval(() => {}, 60_000);
  if (!signal.aborted) await once(signal, 'abort');
  clearInterval(keepAlive);
  return true;
}

async function run(files: readonly string[], options: Options): Promise<boolean> {
  if (options.realAws) {
    console.error("Testing in the AWS account of this shell's credentials.");
    return jest(files, awsEnvironment(process.env));
  }
  const endpoint = loopbackEndpoint(options.endpoint);
  const localStack = await localStackAt(endpoint, options.python ?? false, signal);
  try {
    console.error(localStack.description);
    if (options.serve) return await serve(localStack, endpoint);
    const env = localStackEnvironment(endpoint, process.env);
    await cdk(['bootstrap', `aws://000000000000/${env.AWS_REGION}`], { env, signal, cwd: tmpdir() });
    return await jest(files, env);
  } finally {
    await localStack.stop?.();
  }
}

new Command('npm run test:localstack --')
  .description('Deploys the CDK app to LocalStack and runs the integration tests against it.')
  .argument('[files...]', 'run only the test files whose paths hold one of these words')
  .option('--endpoint <url>', 'where LocalStack listens, or is to listen, on this machine', DEFAULT_ENDPOINT)
  .option('--python', 'start the Python release without looking for Docker')
  .option('--serve', 'run no tests, and keep LocalStack running for you to deploy to')
  .addOption(
    new Option('--real-aws', "test in the AWS account of this shell's credentials, at your cost").conflicts([
      'endpoint',
      'python',
      'serve',
    ]),
  )
  .action(async (files: string[], options: Options) => {
    process.exitCode = (await run(files, options)) ? 0 : 1;
  })
  .parseAsync()
  .catch((error: Error) => {
    console.error(signal.aborted ? 'Interrupted.' : error.message);
    process.exitCode = 1;
  });
