import { counted } from '../../../lambda/core/text.js';
import { describeFailures } from '../../producer/send-error.js';
import { totalIn } from '../../sqs/queue-state.js';
import type { Target } from '../aws/target.js';
import { type Carried, type Draft, endingOf, type Mend, type Run } from '../draft.js';
import { problemOf } from '../errors.js';
import { isFiltering, matcher } from '../filter.js';
import { markClosed, readClosures } from '../groups/closed.js';
import { readCopies } from '../ledger/copies.js';
import { checkMend } from '../mend.js';
import { queuesOf, siteOf } from '../site.js';
import { iso } from '../times.js';
import type { LettersPlan, LettersRequest, LettersResult } from '../types/index.js';
import { deleteLetters } from './delete.js';
import { drainTo } from './drain.js';
import { describeClosed, leftovers } from './leftovers.js';
import { toDeadLetter } from './listed.js';
import { type MoveOptions, NOTHING_MOVED } from './move.js';
import { describeOvertaken, overtakenIn } from './overtaking.js';
import { checkSafeToLook, type Queues } from './queues.js';
import { type Redriven, redrive } from './redrive.js';
import type { Selection } from './selection.js';
import { rehearse } from './view.js';

const WORDS = {
  redrive: { past: 'Redrove', effect: 'Each rejoins at the end of its group, with a fresh set of attempts.' },
  delete: { past: 'Deleted', effect: 'No copy is kept.' },
  drain: { past: 'Drained', effect: 'Each is on disk before it is deleted.' },
};

/** A run takes only the letters that are older than `queues`, which is read here. */
export async function draftLetters(
  target: Target,
  request: LettersRequest,
): Promise<Draft<LettersResult> & Pick<LettersPlan, 'peek'>> {
  const { action, filter = {}, max = Number.POSITIVE_INFINITY } = request;
  const queues = await queuesOf(target);
  const { deadLetters, ledger } = queues;
  if (isFiltering(filter)) checkSafeToLook(queues);
  const [listed, closed, mend] = await Promise.all([
    ledger?.list(deadLetters, { quietly: !isFiltering(filter) }),
    closedGroups(target),
    mendOf(queues, request),
  ]);
  const matches = matcher(filter);
  const matching = listed?.filter((letter) => matches(letter.groupId, letter)) ?? [];
  const isClosed = (groupId: string): boolean => closed !== 'unknown' && closed.groupIds.has(groupId);
  const inClosed = [...new Set(matching.map(({ groupId }) => groupId).filter(isClosed))];
  const letters = matching.filter(({ groupId }) => action !== 'redrive' || !isClosed(groupId));

  const total = totalIn(deadLetters);
  const limit = max < total ? `up to ${max.toLocaleString('en-US')} of ` : '';
  const known = listed ? ` (the ledger lists ${letters.length.toLocaleString('en-US')})` : '';
  const which = isFiltering(filter) ? `the dead letters that match${known}` : `about ${counted(total, 'dead letter')}`;
  const inWords = (some: string): string => `${action} ${some} ${destination(queues, request)}`;
  const aboutClosed =
    action === 'redrive'
      ? describeClosed(inClosed, target.command)
      : [`This takes letters of ${counted(inClosed.length, 'closed group')}, which a retry then cannot put back.`];

  return {
    shown: {
      asOf: iso(deadLetters.asOf),
      isEmpty: total === 0,
      summary: [`${inWords(limit + which).replace(/^./, (first) => first.toUpperCase())}.`, WORDS[action].effect],
      warnings: [
        ...(inClosed.length > 0 ? aboutClosed : []),
        ...(action === 'redrive' ? describeOvertaken(overtakenIn(listed ?? [], letters)) : []),
      ],
      letters: letters.map(toDeadLetter),
      unlisted: Math.max(total - (listed?.length ?? 0), 0),
    },
    mend,
    async peek(options) {
      const selection = { filter, closed: action === 'redrive' ? closed : undefined };
      const seen = await rehearse(queues, selection, inWords, { max: request.max, ...options });
      return seen.letters.length > 0 ? { ...seen, summary: [...seen.summary, WORDS[action].effect] } : seen;
    },
    carryOut(run, unrecorded) {
      if (unrecorded) ledger?.fail('record', unrecorded);
      return carryOut(
        { target, queues, mend, closed, expected: listed ? Math.min(letters.length, max) : null },
        request,
        run,
      );
    },
  };
}

function destination({ source, deadLetters }: Queues, request: LettersRequest): string {
  if (request.action === 'redrive')
    return `to ${source.name}${request.body === undefined ? '' : ' with the mended body'}`;
  return request.action === 'drain' ? `to ${request.file}` : `from ${deadLetters.name}`;
}

type Closed = NonNullable<Selection['closed']>;

const closedGroups = (target: Target): Promise<Closed> =>
  siteOf(target)
    .then(readClosures)
    .catch(() => 'unknown' as const);

async function mendOf({ ledger }: Queues, request: LettersRequest): Promise<Mend | undefined> {
  if (request.action !== 'redrive' || request.body === undefined) return undefined;
  const [before] = (await ledger?.try('read', () => readCopies(ledger.ledger, request.filter?.id ?? []))) ?? [];
  if (!request.force) checkMend(before, request.body);
  return { before, after: request.body, mayKeep: before !== undefined };
}

interface Planned {
  readonly target: Target;
  readonly queues: Queues;
  readonly mend: Mend | undefined;
  readonly closed: Closed;
  readonly expected: number | null;
}

async function carryOut(planned: Planned, request: LettersRequest, run: Run): Promise<Carried<LettersResult>> {
  const { target, queues, mend } = planned;
  const { action } = request;
  const moved = await move(planned, request, run);
  const { isAsAsked, notes, ...left } = await leftovers(queues, request, moved, target.command);
  const { failed = [], original, cause } = moved;
  const count = action === 'delete' ? moved.deleted : moved.ids.length;
  const overtaken = action === 'redrive' ? [...moved.overtaken] : [];
  const refusals = [
    ...describeFailures(failed, () => 'a dead letter that the queue refused'),
    'Take them out with "unjam dlq drain", and mend them.',
  ];
  const leftCopies = action === 'delete' && queues.ledger?.hasFailed('erase');
  const result: LettersResult = {
    ending: endingOf(run, cause, isAsAsked && failed.length === 0 && !leftCopies),
    count,
    summary: summaryOf(queues, request, count, overtaken),
    notes: failed.length > 0 ? [...refusals, ...notes] : notes,
    ...(cause !== undefined && !run.signal.aborted && { problem: problemOf(cause) }),
    deadLetterQueueUrl: queues.deadLetters.url,
    ...left,
    overtaken,
    failed: failed.map(({ groupId, code, reason }) => ({ groupId, code, reason })),
  };
  return { result, touched: moved.touched, mend: mend && { ...mend, before: mend.before ?? original } };
}

async function move(
  { target, queues, closed, expected }: Planned,
  request: LettersRequest,
  run: Run,
): Promise<Redriven> {
  const { action, filter = {}, max } = request;
  let hasWaited = false;
  const options: MoveOptions = {
    filter,
    max,
    signal: run.signal,
    onProgress(done) {
      const text = `${WORDS[action].past} ${counted(done, 'dead letter')}`;
      run.onProgress({ done, total: expected && Math.max(expected, done), text });
    },
    onWait() {
      if (!hasWaited)
        run.onNotice('Waiting for dead letters that another run has in flight, or had when it was killed…');
      hasWaited = true;
    },
  };
  if (max === 0) return NOTHING_MOVED;
  if (action === 'delete') return deleteLetters(queues, options);
  if (action === 'drain') return drainTo(queues, request.file, { ...options, anyQueue: request.anyQueue });
  const { rate, body: mendedBody, force } = request;
  const stay = eitherOf(closed, await closedGroups(target));
  const moved = await redrive(queues, { ...options, rate, mendedBody, force, closed: stay });
  const found = [...moved.obstacles].flatMap(([groupId, obstacle]) => (obstacle === 'closed' ? groupId : []));
  // This only lets `groups` show them sooner, so it may fail.
  if (stay !== 'unknown' && queues.ledger) await markClosed(queues.ledger.ledger, stay, found).catch(() => {});
  return moved;
}

/** A group may have closed since the plan was made. If one has been opened since, the plan still said that its letters stay. */
function eitherOf(planned: Closed, now: Closed): Closed {
  if (planned === 'unknown' || now === 'unknown') return 'unknown';
  return { ...now, groupIds: new Set([...planned.groupIds, ...now.groupIds]) };
}

function summaryOf(queues: Queues, request: LettersRequest, count: number, overtaken: readonly string[]): string[] {
  const { action } = request;
  if (action === 'drain' && count === 0) return [`Drained nothing from ${queues.deadLetters.name}.`];
  return [
    `${WORDS[action].past} ${counted(count, 'dead letter')} ${destination(queues, request)}.`,
    ...(action === 'drain' ? ['Mend them there, and resend with "unjam send".'] : []),
    ...(action === 'redrive' && count > 0 ? [WORDS.redrive.effect] : []),
    ...describeOvertaken(overtaken),
  ];
}
