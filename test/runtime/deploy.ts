import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { App, Duration } from 'aws-cdk-lib';
import { LogLevel } from 'aws-cdk-lib/aws-lambda-nodejs';
import { stage } from '../lambda/bundle/stage.js';
import { synth } from '../lib/cdk/support.js';
import { folderWith } from '../lib/local/support.js';
import { ROOT } from '../support/manual.js';
import { startAwsRuntime } from './aws-runtime.js';

const TIMEOUT_SECONDS = 30;

/** Lambda's own copy of the SDK is not above the function's folder, but on this path. */
export const PROVIDED_SDK = { NODE_PATH: join(ROOT, 'node_modules') };

/** A user's project, with the built package installed and the handler in `index.mjs`. */
export function project() {
  const actor = readFileSync(join(ROOT, 'test/lambda/bundle/actor.ts'), 'utf8');
  const folder = folderWith({ 'index.mjs': actor, 'package.json': '{}', 'package-lock.json': '{}' });
  for (const name of ['package.json', 'dist/lambda']) {
    cpSync(join(ROOT, name), join(folder, 'node_modules/sqs-unjam', name), { recursive: true });
  }
  for (const name of ['@aws-sdk', 'esbuild', '.bin']) {
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name));
  }
  return folder;
}

/** What `FifoConsumer` would upload for that project, and the variables that Lambda would derive from its template. */
export function deployed(props, variables = {}) {
  const root = project();
  const where = { entry: join(root, 'index.mjs'), depsLockFilePath: join(root, 'package-lock.json') };
  const app = new App({ outdir: folderWith() });
  const bundling = { logLevel: LogLevel.ERROR, ...props.bundling };
  const built = synth({ ...where, timeout: Duration.seconds(TIMEOUT_SECONDS), ...props, bundling }, app);
  const { Code, Handler, LoggingConfig, Runtime } = built.resource(built.consumer.function).Properties;
  expect(Runtime).toBe('nodejs24.x');
  return {
    taskRoot: join(app.outdir, `asset.${Code.S3Key.replace('.zip', '')}`),
    handler: Handler,
    variables: {
      NODE_OPTIONS: built.variables.NODE_OPTIONS,
      AWS_LAMBDA_LOG_FORMAT: LoggingConfig?.LogFormat ?? 'Text',
      ...variables,
    },
  };
}

/** Sends a1, a2 and a3 to `code` under AWS's client. a2 does `act`. */
export function runUnderAws(code, act, settings = {}) {
  const startRuntime = (_, functionSettings) => startAwsRuntime(code, functionSettings);
  const lambda = { startRuntime, timeoutSeconds: TIMEOUT_SECONDS, maxConcurrency: 1 };
  return stage(['a1', 'a2', 'a3'], { a2: { act } }, { ...lambda, ...settings });
}
