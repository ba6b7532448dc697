import { crash, perProcess, sleep } from 'sqs-unjam/testing';

/** What the runs in one process can take from each other. Each makes a wrapper for a run's work. */
export const RESOURCES = {
  /** One connection, which runs get in turn. A run that is aborted leaves the line. */
  connection() {
    const lineOf = perProcess(() => []);
    return async (work, signal) => {
      const line = lineOf();
      const turn = new AbortController();
      line.push(turn);
      try {
        const woken = AbortSignal.any([turn.signal, ...(signal ? [signal] : [])]);
        if (line[0] !== turn) await sleep(Number.POSITIVE_INFINITY, woken).catch(() => signal?.throwIfAborted());
        await work();
      } finally {
        line.splice(line.indexOf(turn), 1);
        line[0]?.abort();
      }
    };
  },

  /** Memory for one run: a second at the same time kills the process. */
  memory() {
    const usageOf = perProcess(() => ({ runs: 0 }));
    return async (work) => {
      const usage = usageOf();
      if (++usage.runs > 1) await crash();
      await work().finally(() => usage.runs--);
    };
  },
};
