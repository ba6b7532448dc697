import { setTimeout } from 'node:timers/promises';
import { dockerAnswers, startInDocker } from './docker.js';
import { versionAt } from './endpoint.js';
import { startInPython } from './python.js';
import type { Started } from './started.js';

const START_SECONDS = 180;

export interface LocalStack {
  readonly description: string;
  /** Absent when it was running already, and so is not ours to stop. */
  readonly stop?: () => Promise<void>;
}

/** The LocalStack that already listens at `endpoint`, or else a new one. */
export async function localStackAt(endpoint: URL, skipDocker: boolean, signal: AbortSignal): Promise<LocalStack> {
  const running = await versionAt(endpoint);
  if (running) return { description: `LocalStack ${running} was already running at ${endpoint.origin}.` };

  const start = !skipDocker && (await dockerAnswers()) ? startInDocker : startInPython;
  const started = await start(endpoint, signal);
  try {
    const version = await whenListening(endpoint, started, signal);
    return { description: `Started LocalStack ${version} ${started.how} at ${endpoint.origin}.`, stop: started.stop };
  } catch (error) {
    await started.stop();
    throw error;
  }
}

async function whenListening(endpoint: URL, started: Started, signal: AbortSignal): Promise<string> {
  const deadline = Date.now() + START_SECONDS * 1000;
  while (Date.now() < deadline) {
    if (started.hasFailed()) throw new Error(`LocalStack could not start ${started.how}. ${started.whereToLook}.`);
    const version = await versionAt(endpoint);
    if (version) return version;
    await setTimeout(250, undefined, { signal });
  }
  throw new Error(`LocalStack did not answer within ${START_SECONDS} s. ${started.whereToLook}.`);
}
