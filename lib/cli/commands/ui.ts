import { once } from 'node:events';
import { type Connection, connect, consumersIn } from '../../operator/index.js';
import { connectOptions } from '../connect.js';
import type { LedgerOptions } from '../options.js';
import { report } from '../output.js';
import { openInBrowser, servePage } from '../page.js';
import { stopSignal } from '../stop-signal.js';

export interface PageFlags {
  readonly port?: number;
  readonly open?: boolean;
  readonly readOnly?: boolean;
  readonly json?: boolean;
}

export async function run(options: LedgerOptions & PageFlags): Promise<void> {
  const connections = await connectToAll(options);
  const names = connections.map(({ name }) => name).join(', ');
  await serveUntilStopped(connections, options, stopSignal(), [
    `The page for ${names} is at`,
    options.readOnly
      ? 'It changes nothing, but shows message bodies to whoever on this machine has the address.'
      : 'Whoever on this machine has the address acts with your AWS rights, so keep it to yourself.',
  ]);
}

/** Each consumer of a stack, or the one queue that was named. */
async function connectToAll(options: LedgerOptions): Promise<Connection[]> {
  const target = connectOptions(options);
  const { stack } = target;
  const consumers = stack === undefined ? [] : await consumersIn({ ...target, stack });
  if (consumers.length < 2) return [await connect(target)];
  // The commands that the page shows must name each queue, and not the stack.
  const shared = { ...target, stack: undefined, commandOptions: undefined };
  return Promise.all(consumers.map((address) => connect({ ...shared, ...address })));
}

/** Prints the address between `before` and `after`. */
export async function serveUntilStopped(
  connections: readonly Connection[],
  flags: PageFlags,
  stop: AbortSignal,
  [before, ...after]: readonly [string, ...string[]],
): Promise<void> {
  const page = await servePage({ ...flags, connections });
  try {
    report(flags, { url: page.url }, [before, '', `  ${page.url}`, '', ...after, 'Ctrl-C ends it.']);
    if (flags.open) await openInBrowser(page);
    if (!stop.aborted) await once(stop, 'abort');
  } finally {
    await page.stop();
  }
}
