// Groups that run at once share a process, and can starve each other of a connection, of memory or of the processor.
// An environment that has seen that happen runs fewer at once, and works its way back up.

const DOUBLES_AFTER_MS = 5 * 60_000;

/** The most groups to run at once, as it was set at the time `at`. */
export interface LaneLimit {
  readonly lanes: number;
  readonly at: number;
}

/** A limit of 1 becomes 2 after five minutes, 4 after ten, and after twenty is more than a batch has groups. */
export function lanesAllowed(limit: LaneLimit | undefined, now: number): number {
  return limit ? limit.lanes * 2 ** Math.floor(Math.max(now - limit.at, 0) / DOUBLES_AFTER_MS) : Infinity;
}

export const halved = (lanes: number): number => Math.max(Math.floor(lanes / 2), 1);

export interface Load {
  /** How long the event loop has been busy in this invocation, and how many runs have ended in that time. */
  readonly busyMs: number;
  readonly ended: number;
  readonly running: number;
  readonly timeLeftMs: number;
  readonly workMs: number;
}

/**
 * Fewer lanes, if the runs under way will compute for longer than there is time. No timer can stop them, so this has
 * to be seen coming. One run has computed for 4 s, and nine more are under way with 23 s left: that is 36 s. Three at
 * once would take 12 s, which is under half of the 27 s that an invocation has for work.
 */
export function lanesThatFit({ busyMs, ended, running, timeLeftMs, workMs }: Load): number | undefined {
  const msPerRun = busyMs / ended;
  return running > 0 && msPerRun * running > Math.max(timeLeftMs, workMs / 10) ? halved(workMs / msPerRun) : undefined;
}
