import type { Runtime } from './runtime.js';

export interface Deployment extends Runtime {
  /** Starts and loads a new version, which takes each later invocation. If that fails, the current one stays. */
  redeploy(): Promise<void>;
}

interface Version {
  readonly runtime: Runtime;
  readonly invocations: Set<Promise<unknown>>;
}

/** A function whose code can be replaced. As on Lambda, an invocation under way ends on the code that it began with. */
export async function deployFunction(start: () => Promise<Runtime>): Promise<Deployment> {
  const runtimes = new Set<Runtime>();
  let stopped = false;

  async function create(): Promise<Version> {
    const runtime = await start();
    runtimes.add(runtime);
    if (stopped) await runtime.stop();
    return { runtime, invocations: new Set() };
  }

  async function retire({ runtime, invocations }: Version): Promise<void> {
    await Promise.allSettled(invocations);
    await runtime.stop();
    runtimes.delete(runtime);
  }

  let current = await create();
  return {
    invoke(event) {
      const { runtime, invocations } = current;
      const invocation: Promise<unknown> = runtime.invoke(event).finally(() => invocations.delete(invocation));
      invocations.add(invocation);
      return invocation;
    },
    warmUp: () => current.runtime.warmUp(),
    async redeploy() {
      const next = await create();
      await next.runtime.warmUp().catch(async (error) => {
        await retire(next);
        throw error;
      });
      void retire(current);
      current = next;
    },
    async stop() {
      stopped = true;
      await Promise.all([...runtimes].map((runtime) => runtime.stop()));
    },
  };
}
