import type { Ending, Preview, Progress, Result } from './types/index.js';

export interface Touched {
  readonly groupId: string;
  readonly messageId: string;
}

export interface Mend {
  /** Absent if it was never seen. */
  readonly before: string | undefined;
  readonly after: string;
  /** The ledger has a copy of the original, and so may keep both. */
  readonly mayKeep: boolean;
}

/** One application of a plan. */
export interface Run {
  readonly by?: string | undefined;
  readonly note?: string | undefined;
  readonly signal: AbortSignal;
  readonly onProgress: (progress: Progress) => void;
  readonly onNotice: (notice: string) => void;
}

export interface Carried<Outcome> {
  readonly result: Outcome;
  readonly touched: readonly Touched[];
  /** If it has seen more of the mend than the draft could. */
  readonly mend?: Mend | undefined;
}

/** What an action makes of a request. `plan.ts` adds what all actions share: the command, staleness and the history. */
export interface Draft<Outcome extends Result = Result> {
  readonly shown: Pick<Preview, 'asOf' | 'isEmpty' | 'summary'> & Partial<Omit<Preview, 'action' | 'command'>>;
  readonly mend?: Mend | undefined;
  /** `unrecorded` is why the history does not have this run, if it does not. */
  carryOut(run: Run, unrecorded?: unknown): Promise<Carried<Outcome>>;
}

export function endingOf({ signal }: Run, cause: unknown, isAsAsked: boolean): Ending {
  if (isAsAsked) return 'done';
  return signal.aborted ? 'stopped' : cause === undefined ? 'partly' : 'failed';
}
