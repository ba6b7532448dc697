// Two rows of the ledger belong to the queue and not to a message. Times are epoch milliseconds.

import type { Row } from './ledger.js';
import { count, listOf, object, oneOf, optional, parseRow, type Shape, text } from './shape.js';

/** The latest run that is known to have succeeded. It has a row of its own, so that it is written without a read. */
export interface Success {
  readonly startedAt: number;
  readonly groupId: string;
}

/** Evidence of an outage: the first time that a message failed. */
export interface FirstFailure {
  readonly messageId: string;
  readonly groupId: string;
  readonly at: number;
}

const SIGNS = ['breadth', 'error', 'health-check'] as const;

/** What showed the outage: several messages failing, an error that names one, or the user's `healthCheck`. */
export type Sign = (typeof SIGNS)[number];

export interface Outage {
  /** When the first message was spared. */
  readonly since: number;
  readonly sign: Sign;
  /** That message's error. */
  readonly error: string;
  /** Renewed every few minutes while messages are spared. */
  readonly confirmedAt: number;
  /** The last time that patience ran out, and the group whose head was given up. */
  readonly gaveUp?: { readonly at: number; readonly groupId: string };
}

/** Each writer reads it, changes it and writes the next version. If another was first, it starts again. */
export interface OutageRecord {
  readonly version: number;
  readonly evidence: readonly FirstFailure[];
  /** The latest that its last writer knew of, which may be in no other row. */
  readonly success?: Success;
  /** It may be over already: ask `currentOutage`. */
  readonly outage?: Outage;
  /** When the last outage was found to be over. */
  readonly endedAt?: number;
  /** When the failing messages turned out to be poisons, or an operator said so. */
  readonly dismissedAt?: number;
  /** Random, so that two invocations that make the same change do not each take it for their own. */
  readonly writer?: number;
}

/** A spared message runs at least every quarter of an hour. After an hour with none, there are none left. */
const LAPSES_AFTER_MS = 3_600_000;

const SUCCESS: Shape<Success> = { startedAt: count, groupId: text };
const OUTAGE: Shape<Outage> = {
  since: count,
  sign: oneOf(...SIGNS),
  error: text,
  confirmedAt: count,
  gaveUp: optional(object({ at: count, groupId: text })),
};
const RECORD: Shape<OutageRecord> = {
  version: count,
  evidence: listOf(object<FirstFailure>({ messageId: text, groupId: text, at: count })),
  success: optional(object(SUCCESS)),
  outage: optional(object(OUTAGE)),
  endedAt: optional(count),
  dismissedAt: optional(count),
  writer: optional(count),
};

export const successId = (queueName: string): string => `success#${queueName}`;
export const outageId = (queueName: string): string => `outage#${queueName}`;

export const parseSuccess = (row: Row | undefined): Success | undefined => parseRow(row, SUCCESS);

/** A row that is missing or damaged reads as a record with nothing in it, which the next write replaces. */
export function parseOutageRecord(row: Row | undefined): OutageRecord {
  return { evidence: [], ...parseRow(row, RECORD), version: row?.version ?? 0 };
}

/** Its version is its time, so the row only ever moves forward. */
export function toSuccessRow(queueName: string, success: Success): Row {
  return { id: successId(queueName), version: success.startedAt, json: JSON.stringify(success) };
}

/** The row that replaces the one from which `record` was read. */
export function toNextOutageRow(queueName: string, record: OutageRecord): Row {
  const version = record.version + 1;
  return { id: outageId(queueName), version, json: JSON.stringify({ ...record, version }) };
}

/** The record with `success` in it, unless it knows of a later one. */
export function withSuccess(record: OutageRecord, success: Success | undefined): OutageRecord {
  return success && success.startedAt > (record.success?.startedAt ?? 0) ? { ...record, success } : record;
}

/** A success ends an outage, unless a `healthCheck` declared it: then some runs may succeed all along. */
export function currentOutage(record: OutageRecord, known: Success | undefined, now: number): Outage | undefined {
  const { outage, success } = withSuccess(record, known);
  if (!outage || now - outage.confirmedAt > LAPSES_AFTER_MS) return undefined;
  return outage.sign !== 'health-check' && success && success.startedAt > outage.since ? undefined : outage;
}

/** The record once an operator has said that the failing messages are poisons. */
export function dismissed({ outage: _, ...record }: OutageRecord, now: number): OutageRecord {
  return { ...record, evidence: [], dismissedAt: now };
}
