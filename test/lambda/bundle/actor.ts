import { mkdirSync, writeSync } from 'node:fs';
import { fifoHandler } from 'sqs-unjam';

const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
const say = (what, name) => writeSync(1, `${JSON.stringify({ [what]: name })}\n`);

/** A folder remembers it, since a process may not live to. */
const isFirstTime = (name) => mkdirSync(`${process.env.SCRATCH}/${name}`, { recursive: true }) !== undefined;

const ACTS = {
  throw: () => Promise.reject(new Error('it failed')),
  'throw once': (name) => isFirstTime(name) && ACTS.throw(),
  exit: () => process.exit(1),
  'exit once': (name) => isFirstTime(name) && ACTS.exit(),
  hang: () => new Promise(() => {}),
  'reject unhandled'() {
    ACTS.throw();
    return sleep(0.1);
  },
  block: () => globalThis.compute(1.6),
  'await twice': () => sleep(0.5).then(() => sleep(3.5)),
  compute: () => globalThis.compute(4),
  spin: () => globalThis.compute(Number.POSITIVE_INFINITY),
  'fill memory'() {
    for (const kept = []; ; ) kept.push(new Array(1_000_000).fill(kept.length));
  },
};

/** Does what each body says, and reports when it starts and finishes. It never looks at its signal. */
export const handler = fifoHandler(
  async ({ body }) => {
    const { name, act, seconds } = JSON.parse(body);
    say('started', name);
    console.log('running', name);
    if (seconds) await sleep(seconds);
    await ACTS[act]?.(name);
    say('finished', name);
  },
  { attempts: 3, waitSeconds: 1, ...JSON.parse(process.env.OPTIONS) },
);
