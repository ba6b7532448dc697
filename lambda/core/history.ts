import { listKey, type Row } from './ledger.js';
import { count, listOf, object, oneOf, optional, parseRow, recordOf, type Shape, text } from './shape.js';
import type { Attempts } from './user-code.js';
import { REASONS, type Verdict } from './verdict.js';

/**
 * What the ledger knows of one troubled message. It is stored as JSON, so a field's name and meaning are a contract.
 * Times are epoch milliseconds.
 */
export interface History {
  /** The row's version. */
  readonly version: number;

  /** Failed runs on record, which a verdict reports. No limit applies to it: a forgiven crash is in here too. */
  readonly attempts: number;
  /** Attempts spent under each rule. This is what is held against the rule's limit. */
  readonly failures: Readonly<Record<string, number>>;
  /** Runs that ended in `RetryLater`. */
  readonly postponed: number;
  /** Last attempts that were given back because of an outage. */
  readonly spared?: number;
  /** Timeouts that were free because the run started late. */
  readonly excused?: number;
  /** Last attempts that were free for doubt about an outage: the record or the health check gave no answer. */
  readonly doubted?: number;
  /** It has timed out, so each further run is isolated. */
  readonly timedOut?: true;
  /** Crashes in a row while it was watched. Absent until the first, and 0 again once a run has ended. */
  readonly crashes?: number;

  /** When its first run that failed began. */
  readonly firstFailedAt?: number;
  /** When its first open-ended wait began. The floor under such waits rises from then. */
  readonly openEndedSince?: number;
  /** How many health checks in a row were asked about it after a crash, and never answered. */
  readonly checkCrashes?: number;

  /** It started while watched, and no end was recorded. Found on a later receive, this means a crash. */
  readonly started?: true;
  /** The receive on which it was handed back at the head of its group, and when. */
  readonly handedBack?: { readonly receive: number; readonly at: number };
  /** A batch function's call that included it has failed. It and its followers run singly, until it has had a run. */
  readonly singly?: true;
  /** Its latest wait. It stays when the wait is over, until the message is settled or has a verdict. */
  readonly wait?: Waiting;
  /** It must not run until an operator says so. This is the verdict that it would otherwise have had. */
  readonly held?: Verdict;
  /** The receive on which its wait was ended early, and that invocation's deadline. A hand-back removes it. */
  readonly woken?: { readonly receive: number; readonly until: number };
  /** The version of the last instruction that was obeyed. */
  readonly obeyed?: number;

  /** It belongs in the dead-letter queue and must not run again. */
  readonly verdict?: Verdict;
  /** It succeeded, was discarded or is confirmed in the dead-letter queue. */
  readonly settled?: true;
  /** Settled messages of its group whose own write failed. They would otherwise run again after it. */
  readonly vouchesFor?: readonly string[];
}

export const WAIT_STATES = ['retrying', 'postponed', 'spared', 'held'] as const;

/** Why a head waits and until when, and what an operator's command needs to end that early. */
export interface Waiting {
  readonly state: (typeof WAIT_STATES)[number];
  /** The last error, as `Name: message`. */
  readonly error: string;
  /** "Attempt 2 of 3", under the rule that applied. */
  readonly attempt: number;
  readonly attempts: Attempts;
  /** When this message first waited, for whatever cause. */
  readonly since: number;
  /** When it is due to be received again. A held message does not run then. */
  readonly until: number;
  /** About when the retention period makes the handler give up on it. */
  readonly giveUpAt: number;
  /** When SQS deletes it. A row that is still listed after that is stale. */
  readonly expiresAt: number;
  /** The invocation that handed it back. It may be alive until its end, and the message is not woken before that. */
  readonly invocationStartedAt: number;
  readonly invocationEndsAt: number;
  /** The receipt handles of the head and its followers, in order. Emptied before it runs early. */
  readonly receipts: readonly string[];
}

/** A run that went wrong: "attempt 2 of 3", as the rule that applied counts them. */
export interface Failure {
  readonly error: unknown;
  readonly attempt: number;
  /** The rule's limit. */
  readonly attempts: Attempts;
  readonly isCrash?: boolean;
  /** The message's history with this run counted. */
  readonly history: History;
}

/** Writes on receive 7 have versions from 700 up, so a write left over from receive 6 always loses. */
export const VERSIONS_PER_RECEIVE = 100;

export const NO_HISTORY: History = { version: 0, attempts: 0, failures: {}, postponed: 0 };

const flag = optional(oneOf(true));
const maybeCount = optional(count);
const verdict = optional(
  object<Verdict>({
    reason: oneOf(...Object.keys(REASONS)),
    error: text,
    attempts: count,
    at: text,
    requestId: optional(text),
    by: optional(text),
  }),
);

const WAITING: Shape<Waiting> = {
  state: oneOf(...WAIT_STATES),
  error: text,
  attempt: count,
  attempts: (value) => value === 'unlimited' || count(value),
  since: count,
  until: count,
  giveUpAt: count,
  expiresAt: count,
  invocationStartedAt: count,
  invocationEndsAt: count,
  receipts: listOf(text),
};

const HISTORY: Shape<History> = {
  version: count,
  attempts: count,
  failures: recordOf(count),
  postponed: count,
  spared: maybeCount,
  excused: maybeCount,
  doubted: maybeCount,
  timedOut: flag,
  crashes: maybeCount,
  firstFailedAt: maybeCount,
  openEndedSince: maybeCount,
  checkCrashes: maybeCount,
  started: flag,
  handedBack: optional(object({ receive: count, at: count })),
  singly: flag,
  wait: optional(object(WAITING)),
  held: verdict,
  woken: optional(object({ receive: count, until: count })),
  obeyed: maybeCount,
  verdict,
  settled: flag,
  vouchesFor: optional(listOf(text)),
};

export const lastRunCrashed = ({ crashes = 0 }: History): boolean => crashes > 0;

/** It may crash again, even after a run that ended. So all its runs are watched. */
export const hasEverCrashed = ({ crashes }: History): boolean => crashes !== undefined;

export const isSpared = ({ wait }: History): boolean => wait?.state === 'spared';

export function withAllAttempts(history: History): History {
  return { ...history, attempts: 0, failures: {}, crashes: hasEverCrashed(history) ? 0 : undefined };
}

/** Its wait, unless it has since been settled or given a verdict. */
export function currentWait({ wait, settled, verdict }: History): Waiting | undefined {
  return settled || verdict ? undefined : wait;
}

/** A message without a row has `NO_HISTORY`. A damaged row gives `undefined`. */
export function parseHistory(row: Row | undefined): History | undefined {
  if (!row) return NO_HISTORY;
  const history = parseRow(row, HISTORY);
  // Format 2 gave a spared message its attempts back only when the outage ended.
  const isOwed = history && currentWait(history) && isSpared(history) && 'sparedSince' in history;
  return history && { ...(isOwed ? withAllAttempts(history) : history), version: row.version };
}

export function toHistoryRow(
  queueName: string,
  { id, groupId }: { id: string; groupId: string },
  history: History,
): Row {
  const list = history.verdict ? 'dead' : currentWait(history) ? 'waiting' : undefined;
  const listing = list && { list: listKey(queueName, list, groupId), groupId };
  return { id, version: history.version, json: JSON.stringify(history), listing };
}
