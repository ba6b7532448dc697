import { MessageChannel } from 'node:worker_threads';

/**
 * Resolves after the event loop has had a turn. Fake timers stop `setImmediate` but not a message to ourselves, so a
 * user's test with a mocked client ends without advancing its clock.
 */
export function nextTurn(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.once('message', () => {
      port1.close();
      resolve();
    });
    port2.postMessage(undefined);
  });
}
