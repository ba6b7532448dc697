import { counted } from '../../../lambda/core/text.js';
import { type Carried, endingOf, type Run } from '../draft.js';
import { explain, howToGrant, problemOf } from '../errors.js';
import type { GroupsRequest, GroupsResult, StuckGroup } from '../types/index.js';
import { follow } from './follow.js';
import { instructAll } from './instruct-all.js';
import type { Head } from './list.js';
import { type Done, isAsWished, outcomeLines, toGroupResult } from './outcomes.js';
import type { Site } from './ports.js';
import { open, reopen } from './reopen.js';

/** A FIFO queue takes 300 calls a second that change visibility, and the handler makes up to two for each wake. */
const DEFAULT_RATE = 100;

/** Retries or skips these messages, and never others that lead their groups by then. */
export async function carryOutAll(
  site: Site,
  groups: readonly StuckGroup[],
  request: GroupsRequest,
  run: Run,
): Promise<Carried<GroupsResult>> {
  const { ports } = site;
  const { action, body, rate = DEFAULT_RATE, wait = false } = request;
  const denied = new AbortController();
  const signal = AbortSignal.any([run.signal, denied.signal]);
  let count = 0;
  function finished(done: Done): Done {
    if (done.cause && problemOf(done.cause).code === 'denied') denied.abort(done.cause);
    const text = `Done with ${(++count).toLocaleString('en-US')} of ${counted(groups.length, 'group')}`;
    run.onProgress({ done: count, total: groups.length, text });
    return done;
  }

  const results: Done[] = [];
  const heads: Head[] = groups.filter(({ state }) => state !== 'closed');
  for (const closed of groups.filter(({ state }) => state === 'closed')) {
    if (signal.aborted) break;
    const next = await onClosed(site, closed, request, run);
    if ('result' in next) results.push(finished(next));
    else heads.push(next);
  }

  // It loads the credentials and connects, which the first wake has no time for.
  if (heads.length > 0) await ports.queue.connect?.().catch(() => {});
  const wish = { action, body, by: run.by, note: run.note };
  const instructed = await instructAll<Done>(ports, heads, wish, {
    rate,
    signal,
    after: async (outcome, turns) =>
      finished({ ...outcome, sequel: wait ? await follow(ports, outcome, turns, signal) : undefined }),
  });
  const all = [...results, ...instructed.results];

  const cause = instructed.cause ?? denied.signal.reason;
  const unfinished = groups.length - all.length;
  const changed = new Set(all.filter(hasChanged).map(({ groupId }) => groupId));
  const why = instructed.cause ? explain(instructed.cause) : '';
  const isAsAsked = unfinished === 0 && all.every((done) => isAsWished(done, request));
  const result: GroupsResult = {
    ending: endingOf(run, cause, isAsAsked),
    count: changed.size,
    summary: outcomeLines(all, groups.length, request, ports.clock.now()),
    notes: [
      ...(unfinished > 0 ? [`Stopped with ${counted(unfinished, 'group')} left. ${why}`.trim()] : []),
      ...howToGrant(cause),
    ],
    ...(cause !== undefined && { problem: problemOf(cause) }),
    groups: all.map(toGroupResult),
    unfinished,
  };
  return { result, touched: groups.filter(({ groupId }) => changed.has(groupId)) };
}

const hasChanged = ({ result, overruled }: Done): boolean =>
  !overruled && result !== 'moved-on' && result !== 'still-closed';

/** Gives what became of the group, or the copy that leads it now and has yet to be instructed. */
async function onClosed(site: Site, closed: Head, request: GroupsRequest, run: Run): Promise<Done | Head> {
  const { groupId, messageId } = closed;
  const unwoken = { groupId, messageId, followersLeft: 0, overruled: false };
  try {
    const next = request.action === 'retry' ? await reopen(site, closed, request, run) : await open(site, closed, run);
    return typeof next === 'string' ? { ...unwoken, result: next } : next;
  } catch (cause) {
    return { ...unwoken, result: 'still-closed', cause };
  }
}
