// What the page can ask about one queue. The page imports these types, and they are the whole contract.
import {
  type Connection,
  checkJson,
  type Filter,
  type GroupFilter,
  type HistoryFilter,
  problemOf,
  type Request,
} from '../../operator/index.js';
import { type Approval, Changes } from './changes.js';
import { causesToShow, mostUrgentFirst, namesLike, pageOf } from './lists.js';
import { maxAgeSecondsFor } from './pace.js';
import { toTimeline } from './timeline.js';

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
      const list = (by: GroupFilter) => connection.groups(by, recent);
      const [{ asOf, states, groups }, ofAnyCause, matching] = await Promise.all([
        list({}),
        list({ ...filter, cause: undefined }),
        list(filter),
      ]);
      return {
        asOf,
        states,
        all: groups.length,
        ofAnyCause: ofAnyCause.groups.length,
        causes: causesToShow(ofAnyCause.causes, ofAnyCause.groups),
        ...pageOf(mostUrgentFirst(matching.groups), page),
      };
    },
    async causes() {
      const [found, { letters }] = await Promise.all([connection.causes(recent), connection.deadLetters({}, recent)]);
      const causes = causesToShow(found.causes, letters).map((cause) => ({ ...cause, groups: cause.groups.length }));
      const shown = new Set(causes.map(({ cause }) => cause));
      const charted = letters.map(({ at, cause }) => ({ at, cause: shown.has(cause) ? cause : '' }));
      return { ...found, causes, timeline: toTimeline(charted, Date.now()) };
    },
    async deadLetters({ filter = {}, page }: { filter?: Filter; page?: number }) {
      const { asOf, letters } = await connection.deadLetters(filter, recent);
      return { asOf, ...pageOf(letters.toReversed(), page) };
    },
    async groupsLike({ part, among }: { part: string; among: 'groups' | 'dead-letters' }) {
      if (among === 'groups') return namesLike(part, (await connection.groups({}, recent)).groups);
      return namesLike(part, (await connection.deadLetters({}, recent)).letters);
    },
    /** `null` once it moves again. */
    group: ({ groupId }: { groupId: string }) =>
      connection
        .group(groupId)
        .catch((error) => (problemOf(error).code === 'not-found' ? null : Promise.reject(error))),
    message: ({ messageId }: { messageId: string }) => connection.message(messageId),
    find: ({ text }: { text: string }) => connection.find(text, recent),
    history: (filter: HistoryFilter) => connection.history(filter),
    checkJson: async ({ text }: { text: string }) => checkJson(text) ?? null,
    /** A redriven message gets a new id, so it is known only by its group if it fails again. */
    async troubleSince({ id }: { id: string }) {
      const filter = changes.groupsSince(id);
      const [{ letters, asOf }, { groups }] = await Promise.all([
        connection.deadLetters(filter, recent),
        connection.groups(filter, recent),
      ]);
      const failures = [...letters, ...groups].map(({ messageId, groupId, error }) => ({ messageId, groupId, error }));
      return { asOf, ...pageOf(failures) };
    },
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
