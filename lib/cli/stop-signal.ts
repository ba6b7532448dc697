import { interruption } from './interrupt.js';

/** For a command that prints as it runs: aborts on Ctrl-C, and when a reader such as `head` has gone. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  interruption().addEventListener('abort', () => controller.abort());
  process.stdout.on('error', () => {
    process.exitCode ||= 1;
    controller.abort();
  });
  return controller.signal;
}
