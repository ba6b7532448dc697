/** The longest timeout that Lambda accepts for a function. */
export const MAX_TIMEOUT_SECONDS = 1_800;

/** Lambda gives a function CPU in proportion to its memory, and one whole core at this size. Node uses no more. */
const ONE_CORE_MEGABYTES = 1_769;

/** What the handler allows for its own work, in milliseconds of a whole core. Each has a margin over what it takes. */
const CPU_MS = {
  /** Loading the SDK, once in a process. */
  load: 300,
  /** The grace period and a process's first calls to AWS, which run on cold code. */
  reserve: 230,
  /** A process's first stack trace, for which Node decodes the bundle's source map. */
  stack: 200,
} as const;

/** A very short timeout keeps two thirds of itself for work. */
const LARGEST_RESERVE_SHARE = 1 / 3;

/** How much longer than on a whole core things take: 13.8 times at 128 MB. */
const slowdown = (memoryMegabytes: number): number => Math.max(ONE_CORE_MEGABYTES / memoryMegabytes, 1);

/** With a shorter timeout a failure may never be counted: 10 s at 128 MB, 5 s at 256 MB, 3 s at 512 MB. */
export function shortestTimeoutSeconds(memoryMegabytes: number): number {
  return Math.ceil((CPU_MS.reserve * slowdown(memoryMegabytes)) / LARGEST_RESERVE_SHARE / 1000);
}

/** How an invocation's time is shared out. Times are epoch milliseconds. */
export interface Deadline {
  readonly startedAt: number;
  /** Groups that need neither the ledger nor an extension stop waiting for those that do. */
  readonly readUntil: number;
  readonly extendUntil: number;
  /** If the user's code still runs, the SDK starts to load, since the reserve has no room for that. */
  readonly loadAt: number;
  /** The user's code is aborted, and the reserve begins. */
  readonly workUntil: number;
  /** Ledger writes and dead letters give way to the closing calls. */
  readonly recordUntil: number;
  readonly closeUntil: number;
  /** After this a log line goes without its stack trace. */
  readonly stacksUntil: number;
  /** Lambda kills the process. */
  readonly endsAt: number;
  readonly reserveMs: number;
  /** How long aborted work has to end. */
  readonly graceMs: number;
  /** A delay that the user's code can spare: a twentieth of the time for work, which is 1.35 s of 27 s. */
  readonly slackMs: number;
}

export function toDeadline(now: number, remainingMs: number, memoryMegabytes = ONE_CORE_MEGABYTES): Deadline {
  const slow = slowdown(memoryMegabytes);
  // A tenth of the timeout, from 1 to 3 s, or what a small function's CPU needs: 1.6 s at 256 MB, 3.2 s at 128 MB.
  const wantedMs = Math.max(Math.min(remainingMs / 10, 3_000), 1_000, CPU_MS.reserve * slow);
  const reserveMs = Math.min(wantedMs, remainingMs * LARGEST_RESERVE_SHARE);
  const workMs = remainingMs - reserveMs;
  const workUntil = now + workMs;
  return {
    startedAt: now,
    readUntil: now + workMs * 0.5,
    extendUntil: now + workMs * 0.75,
    loadAt: workUntil - CPU_MS.load * slow,
    workUntil,
    recordUntil: workUntil + reserveMs * 0.75,
    closeUntil: workUntil + reserveMs * 0.95,
    stacksUntil: now + remainingMs - CPU_MS.stack * slow,
    endsAt: now + remainingMs,
    reserveMs,
    graceMs: reserveMs * 0.3,
    slackMs: workMs / 20,
  };
}
