import { once } from 'node:events';
import { statSync } from 'node:fs';
import { safeJson } from '../../../lambda/core/text.js';
import { OFFLINE_ENVIRONMENT } from '../../local/offline.js';
import { EXAMPLE_ENTRY } from '../../local/runtime/bundle.js';
import type { InvocationError } from '../../local/runtime/sandbox.js';
import { type Stack, type StackEvent, startStack } from '../../local/stack.js';
import { Narrator, ownFrames } from '../narrator.js';
import { report } from '../output.js';
import { stopSignal } from '../stop-signal.js';

/** Fixed, so that the settings in another terminal still hold after a restart. */
const DEFAULT_PORT = 9380;

/** The SDK would prefer these to the settings that are printed. */
const OVERRIDING = ['AWS_PROFILE', 'AWS_ENDPOINT_URL_SQS', 'AWS_ENDPOINT_URL_DYNAMODB'];

export interface DevOptions {
  readonly entry?: string;
  readonly port?: number;
  readonly batchSize?: number;
  readonly timeout?: number;
  readonly json?: boolean;
}

/** Keeps a local stack running until Ctrl-C, and tells what happens in it. */
export async function run(options: DevOptions): Promise<void> {
  const { entry, port = DEFAULT_PORT, batchSize, timeout, json } = options;
  if (entry !== undefined && !statSync(entry, { throwIfNoEntry: false })?.isFile()) {
    throw new Error(`There is no file "${entry}". Name the one that exports handler = fifoHandler(...).`);
  }
  const name = entry ?? 'the example handler';
  const interrupted = once(stopSignal(), 'abort');
  const settings = { entry: entry ?? EXAMPLE_ENTRY, port, batchSize, timeoutSeconds: timeout };
  const stack = await startStack({ ...settings, onEvent: printer(json) }).catch((error: NodeJS.ErrnoException) => {
    if (error.syscall !== 'listen') throw error;
    const cause =
      error.code === 'EADDRINUSE' ? 'is in use, perhaps by another unjam dev' : `is refused (${error.code})`;
    throw new Error(`Port ${port} ${cause}. Pass another with --port, or --port 0 for any free one.`);
  });

  try {
    const loaded = stack.warmUp().catch((error: InvocationError) => {
      throw new Error([`Cannot load ${name}: ${error.message}`, ...ownFrames(error.frames)].join('\n  '));
    });
    await Promise.race([interrupted, loaded.then(() => announce(stack, name, options)).then(() => interrupted)]);
  } finally {
    await stack.stop();
  }
}

function printer(json: boolean | undefined): (event: StackEvent) => void {
  const narrator = new Narrator(true);
  return (event) => {
    const at = new Date();
    for (const text of narrator.linesFor(event)) {
      console.log(json ? safeJson({ type: event.type, at, text }) : `${at.toLocaleTimeString('en-GB')}  ${text}`);
    }
  };
}

function announce({ server, queueUrl, ledgerTable, settings }: Stack, name: string, options: DevOptions): void {
  const { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION } = OFFLINE_ENVIRONMENT;
  const rows = [
    { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION },
    { AWS_ENDPOINT_URL: server.endpoint, UNJAM_LEDGER_TABLE: ledgerTable },
    { UNJAM_QUEUE_URL: queueUrl },
  ];
  const { batchSize, timeoutSeconds, visibilityTimeoutSeconds } = settings;
  const unjam = process.env.npm_lifecycle_event === 'unjam' ? 'npm run unjam --' : 'npx unjam';
  report(options, { type: 'ready', environment: Object.assign({}, ...rows), unset: OVERRIDING, settings }, [
    `Running ${name} on a local FIFO queue.`,
    `Batch size ${batchSize}, timeout ${timeoutSeconds} s, visibility timeout ${visibilityTimeoutSeconds} s.`,
    '',
    'To reach it, paste this into another terminal:',
    '',
    `  unset ${OVERRIDING.join(' ')}`,
    ...rows.map((row) => ['  export', ...Object.entries(row).map((pair) => pair.join('='))].join(' ')),
    '',
    `Then try: ${unjam} send --poison 5`,
    'Ctrl-C stops it. The queues are in memory, and end with it.',
    '',
  ]);
}
