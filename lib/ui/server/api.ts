// What the page can ask about one queue. The page imports these types, and they are the whole contract.
import {
  type Cause,
  type Connection,
  checkJson,
  type Filter,
  type GroupFilter,
  type HistoryFilter,
  type Request,
} from '../../operator/index.js';
import { type Approval, Changes } from './changes.js';
import { maxAgeSecondsFor } from './pace.js';
import { toTimeline } from './timeline.js';

const PAGE_SIZE = 50;
/** Errors with free text in them can make a cause of every message. */
const MOST_CAUSES = 100;

export interface Paged<Row> {
  readonly rows: readonly Row[];
  /** The place of the first row among all, from 0. */
  readonly offset: number;
  readonly size: number;
  readonly total: number;
}

/** Pages count from 1. A list can shrink while it is looked at, so a page past the end gives the last. */
function pageOf<Row>(all: readonly Row[], page = 1): Paged<Row> {
  const offset = PAGE_SIZE * Math.max(Math.min(page, Math.ceil(all.length / PAGE_SIZE)) - 1, 0);
  return { rows: all.slice(offset, offset + PAGE_SIZE), offset, size: PAGE_SIZE, total: all.length };
}

const withGroupCount = ({ groups, ...cause }: Cause) => ({ ...cause, groups: groups.length });

/** These change nothing, and receive no message. */
function readsOf(connection: Connection, changes: Changes) {
  const recent = { maxAgeSeconds: maxAgeSecondsFor(0) };

  return {
    async status() {
      const status = await connection.status(recent);
      const { stuck, deadLettered } = status;
      recent.maxAgeSeconds = maxAgeSecondsFor((stuck.value?.total ?? 0) + (deadLettered.value ?? 0));
      return { ...status, running: changes.running() };
    },
    /** Reads the lists now, however long they are. */
    async refresh() {
      await Promise.all([connection.groups(), connection.deadLetters()]);
      return null;
    },
    async groups({ filter = {}, page }: { filter?: GroupFilter; page?: number }) {
      const [all, matching] = await Promise.all([connection.groups({}, recent), connection.groups(filter, recent)]);
      const { asOf, states, causes, groups } = all;
      return {
        asOf,
        states,
        causes: causes.slice(0, MOST_CAUSES),
        all: groups.length,
        ...pageOf(matching.groups, page),
      };
    },
    async causes() {
      const [found, { letters }] = await Promise.all([connection.causes(recent), connection.deadLetters({}, recent)]);
      const causes = found.causes.slice(0, MOST_CAUSES).map(withGroupCount);
      const shown = new Set(causes.map(({ cause }) => cause));
      const charted = letters.map(({ at, cause }) => ({ at, cause: shown.has(cause) ? cause : '' }));
      return { ...found, causes, timeline: toTimeline(charted, Date.now()) };
    },
    async deadLetters({ filter = {}, page }: { filter?: Filter; page?: number }) {
      const { asOf, letters } = await connection.deadLetters(filter, recent);
      return { asOf, ...pageOf(letters.toReversed(), page) };
    },
    group: ({ groupId }: { groupId: string }) => connection.group(groupId),
    message: ({ messageId }: { messageId: string }) => connection.message(messageId),
    find: ({ text }: { text: string }) => connection.find(text, recent),
    history: (filter: HistoryFilter) => connection.history(filter),
    checkJson: async ({ text }: { text: string }) => checkJson(text) ?? null,
    change: async ({ id }: { id: string }) => changes.get(id),
  };
}

/** `--read-only` refuses these. A receive is among them, since it hides letters from a colleague's redrive for a moment. */
function writesOf(connection: Connection, changes: Changes) {
  return {
    peek: ({ filter }: { filter?: Filter }) => connection.peek(filter),
    plan: (request: Request) => changes.plan(request),
    apply: async (approval: Approval) => changes.apply(approval),
    stop: async ({ id }: { id: string }) => changes.stop(id),
  };
}

export function apiOf(connection: Connection) {
  const changes = new Changes(connection);
  return { changes, reads: readsOf(connection, changes), writes: writesOf(connection, changes) };
}

export type QueueApi = ReturnType<typeof apiOf>;
export type Calls = QueueApi['reads'] & QueueApi['writes'];
