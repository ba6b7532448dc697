import { bundle } from '../../lib/local/runtime/bundle.js';
import { startRuntime } from '../../lib/local/runtime.js';
import { entryWith, folderWith, until } from '../lib/local/support.js';
import { startAwsRuntime } from './aws-runtime.js';

const startUnderAws = async (entry, settings) => startAwsRuntime(await bundle(entry, folderWith()), settings);

/** Invokes twice, and tells how the first invocation ended and whether the second found its process. */
async function observe(start, source) {
  const log = [];
  const timeouts = new Set<() => void>();
  const clock = { now: Date.now, after: (_, callback) => timeouts.add(callback).delete.bind(timeouts, callback) };
  const settings = {
    clock,
    timeoutSeconds: 30,
    memoryMegabytes: 512,
    environment: {},
    onLog: (line) => log.push(line),
  };
  const runtime = await start(entryWith(source), settings);
  try {
    let ending;
    runtime.invoke('act').then(
      (response) => (ending = { response }),
      ({ name }) => (ending = { error: name }),
    );
    await until(() => ending || log.includes('time out'));
    if (!ending) for (const timeOut of timeouts) timeOut();
    await until(() => ending);
    return { ...ending, warm: await runtime.invoke('ask').catch(() => 'cannot load') };
  } finally {
    await runtime.stop();
  }
}

const doing = (act, atLoad = '') => `${atLoad}
  let warm = false;
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  export const handler = async (event, context) => {
    if (event === 'ask') return warm;
    warm = true;
    ${act}
  };`;
const TIME_OUT = `require('node:fs').writeSync(1, 'time out\\n');`;
const EXITED = { error: 'Runtime.ExitError', warm: false };
const TIMED_OUT = { error: 'Sandbox.Timedout', warm: false };
const failed = (error) => ({ error, warm: true });
const returned = (response) => ({ response, warm: true });
const notLoaded = (error) => ({ error, warm: 'cannot load' });

test.concurrent.each([
  ['returns nothing', doing(''), returned(null)],
  ['throws', doing('throw new RangeError();'), failed('RangeError')],
  ['throws a string', doing('throw "no";'), failed('string')],
  ['returns what JSON cannot hold', doing('return 1n;'), failed('Runtime.JSONStringifyError')],
  ['exits', doing('process.exit(0);'), EXITED],
  ['leaves a rejection unhandled', doing('Promise.reject(new Error()); await sleep(1e6);'), EXITED],
  ['leaves one as it returns', doing('Promise.reject(new Error());'), EXITED],
  ['leaves one as it throws', doing('Promise.reject(new Error()); throw new Error();'), EXITED],
  [
    'listens for them',
    doing('Promise.reject(1); return 2;', 'process.on("unhandledRejection", () => {});'),
    returned(2),
  ],
  ['throws in a callback', doing('setImmediate(() => { throw new Error(); }); await sleep(1e6);'), EXITED],
  ['waits for nothing', doing('await new Promise(() => {});'), EXITED],
  ['hangs', doing(`${TIME_OUT} await sleep(1e6);`), TIMED_OUT],
  ['spins', doing(`${TIME_OUT} for (;;);`), TIMED_OUT],
  ['returns with a timer pending', doing('sleep(1e6); return 1;'), returned(1)],
  ['awaits as it loads', doing('return loaded;', 'const loaded = await Promise.resolve(1);'), returned(1)],
  [
    'reads its context',
    doing('return Object.keys(context).filter((name) => context[name]).sort().join(" ");'),
    returned(
      'awsRequestId functionName functionVersion getRemainingTimeInMillis invokedFunctionArn logGroupName ' +
        'logStreamName memoryLimitInMB',
    ),
  ],
  ['is not exported', 'export const other = 1;', notLoaded('Runtime.HandlerNotFound')],
  ['takes a callback', 'export const handler = (a, b, c) => c();', notLoaded('Runtime.CallbackHandlerDeprecated')],
  ['throws as it loads', 'throw new RangeError();', notLoaded('RangeError')],
  ['parses bad JSON as it loads', 'JSON.parse("{");', notLoaded('Runtime.UserCodeSyntaxError')],
  ['imports what is absent', 'import "@aws-sdk/client-absent";', notLoaded('Runtime.ImportModuleError')],
])("the local runtime agrees with AWS's client on a handler that %s", async (_, source, expected) => {
  expect({ aws: await observe(startUnderAws, source), local: await observe(startRuntime, source) }).toEqual({
    aws: expected,
    local: expected,
  });
});
