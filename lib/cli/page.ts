// What `unjam ui`, `unjam dev` and `unjam demo --ui` share.
import { localClientOptions } from '../local/offline.js';
import type { Stack } from '../local/stack.js';
import { type Connection, connect } from '../operator/index.js';
import { type Page, type PageOptions, startPage } from '../ui/server/index.js';
import { note } from './output.js';

/** For the `catch` of whatever listens on the port that `--port` gave. */
export function refusePort(port: number | undefined): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    if (error.syscall !== 'listen') throw error;
    const cause = error.code === 'EADDRINUSE' ? 'is in use, perhaps by another unjam' : `is refused (${error.code})`;
    throw new Error(`Port ${port} ${cause}. Pass another with --port, or --port 0 for any free one.`);
  };
}

export const servePage = (options: PageOptions): Promise<Page> => startPage(options).catch(refusePort(options.port));

/** The commands that its plans show name the local endpoint, so that a pasted one cannot reach a real queue. */
export function connectToLocal({ server, queueUrl, ledgerTable }: Stack): Promise<Connection> {
  const { endpoint: endpointUrl, ...access } = localClientOptions(server.endpoint);
  return connect({ ...access, endpointUrl, queueUrl, ledgerTable });
}

/** The address has been printed, so a machine without a browser loses nothing. */
export async function openInBrowser(page: Page): Promise<void> {
  try {
    await (await import('open')).default(page.singleUseUrl());
  } catch {
    note('No browser could be started. Open the address yourself.');
  }
}
