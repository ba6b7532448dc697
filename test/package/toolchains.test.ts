import { cpSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { toEnvironment } from '../../lambda/core/settings.js';
import { startServer } from '../../lib/local/server.js';
import { toStackSettings } from '../../lib/model/stack-settings.js';
import { ROOT } from '../support/manual.js';
import { DEMO_ENDING, ENTRY_POINTS, GUIDE_FILES, GUIDE_PACKAGES, newProject, pinned, TARBALL } from './support.js';

const project = newProject();
const { folder, run, write } = project;

beforeAll(async () => {
  const tested = pinned([...GUIDE_PACKAGES.filter((name) => name !== 'typescript'), '@opentelemetry/sdk-trace-node']);
  const others = 'typescript@5.9.3 @opentelemetry/instrumentation-aws-lambda@0.75.0';
  await run(`npm init -y && npm install "${TARBALL}" ${tested} ${others}`);
  project.saveGuide();
  cpSync(join(__dirname, 'fixtures'), folder, { recursive: true });
});

/** Runs `command` with the variables of a deployed function and, in EVENT, a delivery of one message. */
async function deliver(body, command, more = {}) {
  const server = await startServer();
  try {
    const settings = toStackSettings({});
    const deadLetterQueue = server.sqs.createQueue('dead.fifo', {});
    const redrive = { deadLetterQueue, maxReceiveCount: settings.maxReceiveCount };
    const queue = server.sqs.createQueue('orders.fifo', { redrive });
    const deadLetters = [];
    deadLetterQueue.observe(({ type, message }) => type === 'sent' && deadLetters.push(message.body));
    await server.createLedger('ledger');
    const addresses = { queueUrl: server.sqs.urlOf(queue), deadLetterQueueUrl: server.sqs.urlOf(deadLetterQueue) };
    const now = String(Date.now());
    const record = {
      eventSource: 'aws:sqs',
      eventSourceARN: 'arn:aws:sqs:us-east-1:000000000000:orders.fifo',
      messageId: 'id',
      receiptHandle: 'receipt',
      body,
      messageAttributes: {},
      attributes: {
        MessageGroupId: 'group',
        SequenceNumber: '1',
        ApproximateReceiveCount: '1',
        SentTimestamp: now,
        ApproximateFirstReceiveTimestamp: now,
      },
    };
    const output = await run(command, {
      ...toEnvironment({ ...settings, ...addresses, ledgerTable: 'ledger' }),
      AWS_ENDPOINT_URL: server.endpoint,
      EVENT: JSON.stringify({ Records: [record] }),
      ...more,
    });
    return { output, deadLetters };
  } finally {
    await server.stop();
  }
}

// `cdk init` wrote `commonjs` for years. With it, TypeScript 5 does not read the package's `exports`.
test.each(['commonjs', 'nodenext'])('TypeScript 5 with module %s compiles every entry point', async (module) => {
  write('entries.ts', ENTRY_POINTS.map((entry, index) => `export * as entry${index} from '${entry}';\n`).join(''));
  const flags = `--noEmit --strict --skipLibCheck --esModuleInterop --target es2020 --types node --module ${module}`;
  expect(await run(`npx tsc ${flags} entries.ts ${GUIDE_FILES}`)).toBe('');
});

describe('under Jest, which has no import()', () => {
  test('a handler that is called directly dead-letters a failing message, and the operator lists it', async () => {
    const config = JSON.stringify({ testMatch: ['**/under-jest.js'], transform: {} });
    const { deadLetters } = await deliver('poison', `node "${require.resolve('jest/bin/jest')}" --config '${config}'`);
    expect(deadLetters).toEqual(['poison']);
  });

  test('no entry point uses one, but for the loader that falls back on require', async () => {
    const loads = ENTRY_POINTS.map((entry) => `require('${entry}');`).join('');
    const loaded = JSON.parse(await run(`node -p "${loads} JSON.stringify(Object.keys(require.cache))"`));
    const importers = loaded
      .filter((path) => path.includes('/sqs-unjam/dist/'))
      .filter((path) => /\bimport\(["']\.?[@./\w-]+["']\)/.test(readFileSync(path, 'utf8')));
    expect(importers).toEqual([expect.stringMatching(/lambda\/aws\/sdk\.js$/)]);
  });
});

test("OpenTelemetry's Lambda instrumentation wraps the construct's bundle, and traces an invocation", async () => {
  await run('npx cdk synth --no-notices');
  const lambda = { LAMBDA_TASK_ROOT: project.asset(), _HANDLER: 'index.handler' };
  const { output } = await deliver('{"orderId":"A","quantity":1}', 'node under-opentelemetry.js', lambda);

  const { response, spans } = JSON.parse(output.split('\n').at(-1));
  expect(output).toContain('shipping A');
  expect(response).toEqual({ batchItemFailures: [] });
  expect(spans).toContain('orders');
});

// The other tests use the Node that runs them.
test.each(['20', '22', '24'].filter((major) => !process.version.startsWith(`v${major}.`)))(
  "under Node %s, every entry point loads, the demo runs and the guide's test passes",
  async (major) => {
    const prefix = join(ROOT, `.cache/node-${major}`);
    if (!existsSync(join(prefix, 'bin/node'))) {
      await run(`micromamba create -qy --override-channels -c conda-forge -p "${prefix}" nodejs=${major}`);
    }
    const node = (rest) => run(`node ${rest}`, { PATH: join(prefix, 'bin') + delimiter + process.env.PATH });

    const loads = ENTRY_POINTS.map((entry) => `require('${entry}');`).join('');
    expect(await node(`-p "${loads} process.version"`)).toMatch(`v${major}.`);
    expect(await node('node_modules/.bin/unjam demo')).toContain(DEMO_ENDING);
    expect(await node('node_modules/.bin/tsx --test --test-reporter tap test/orders.test.ts')).toContain('# pass 1');
  },
);
