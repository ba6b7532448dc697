import type { FifoQueue } from './fifo-queue.js';

/**
 * Calls back once, from the queue's clock, when a receive may find something. It may find nothing after all.
 * Returns the way to cancel.
 */
export function whenReceivable(queue: FifoQueue, callback: () => void): () => void {
  const { clock } = queue;
  const cancel = (): void => {
    stopObserving();
    cancelTimer?.();
  };
  const wakeIn = (ms: number): (() => void) =>
    clock.after(Math.max(0, ms), () => {
      cancel();
      callback();
    });

  const at = queue.nextChangeAt();
  let cancelTimer = at === undefined ? undefined : wakeIn(at - clock.now());
  const stopObserving = queue.observe(() => {
    cancel();
    cancelTimer = wakeIn(0);
  });
  return cancel;
}
