import { realClock } from '../../../lambda/core/clock.js';
import type { Status } from '../../operator/words.js';
import { explain } from '../../operator/words.js';
import { connectTo } from '../connect.js';
import type { LedgerOptions } from '../options.js';
import { note, redraw, report } from '../output.js';
import { statusJson, statusLines } from '../status/screen.js';
import { stopSignal } from '../stop-signal.js';

interface Options extends LedgerOptions {
  readonly watch?: boolean;
}

const REFRESH_SECONDS = 5;

export async function run(options: Options): Promise<void> {
  const { status: read } = await connectTo(options);
  const status = await read();
  if (options.watch) return watch(status, read, options);
  report(options, statusJson(status), statusLines(status));
}

/** After a first success, a failure is reported and the watch goes on. */
async function watch(first: Status, read: () => Promise<Status>, options: Options): Promise<void> {
  const signal = stopSignal();
  const show = (status: Status): void => {
    const heading = `${status.now.slice(11, 19)} UTC, every ${REFRESH_SECONDS} s. Ctrl-C stops.`;
    redraw(options, statusJson(status), [heading, ...statusLines(status)]);
  };
  show(first);
  while (await waited(REFRESH_SECONDS * 1000, signal)) {
    await read().then(show, (error) => note(`Could not refresh. ${explain(error)}`));
  }
}

/** Resolves with false if the signal cuts the wait short. */
function waited(ms: number, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const end = (): void => {
      cancel();
      signal.removeEventListener('abort', end);
      resolve(!signal.aborted);
    };
    const cancel = realClock.after(signal.aborted ? 0 : ms, end);
    signal.addEventListener('abort', end);
  });
}
