import { patternOf } from '../../lambda/errors/index.js';
import type { Target } from './aws/target.js';
import { commandOf } from './command-line.js';
import { draftLetters } from './dead-letters/plan.js';
import type { Draft, Run, Touched } from './draft.js';
import { explain, NAME_THE_LEDGER, OperatorError, toOperatorError } from './errors.js';
import { draftDismissal } from './groups/dismiss.js';
import { draftGroups } from './groups/plan.js';
import { Recording } from './history/record.js';
import { draftPause } from './pause.js';
import { checkNote, checkRequest } from './requests.js';
import { ledgerOf, siteOf } from './site.js';
import type { ApplyOptions, LettersPlan, Plan, Preview, Request, Result } from './types/index.js';

function draftOf(target: Target, request: Request): Promise<Draft & Partial<Pick<LettersPlan, 'peek'>>> {
  switch (request.action) {
    case 'retry':
    case 'skip':
      return siteOf(target).then((site) => draftGroups(site, request));
    case 'dismiss-outage':
      return siteOf(target).then((site) => draftDismissal(site, request));
    case 'pause':
    case 'resume':
      return draftPause(target, request);
    default:
      return draftLetters(target, request);
  }
}

/** `onApplied` is called when a run has ended, however that was. */
export async function makePlan(target: Target, request: Request, onApplied: () => void): Promise<Plan> {
  checkRequest(request);
  const draft = await draftOf(target, request);
  const preview = previewOf(draft, request, target);
  const rethrow = (error: unknown): Promise<never> => Promise.reject(toOperatorError(error, target.profile));
  const { peek } = draft;
  let isApplied = false;
  return {
    preview,
    ...(peek && { peek: (options: object) => peek(options).catch(rethrow) }),
    isStale: () => isStale(target, request, preview).catch(rethrow),
    async apply(options = {}) {
      checkNote(options.note);
      if (isApplied) throw new OperatorError('stale', 'This plan has been applied. Make a new one.');
      isApplied = true;
      return apply(target, request, draft, options).catch(rethrow).finally(onApplied);
    },
  };
}

function previewOf({ shown }: Draft, request: Request, { command }: Target): Preview {
  const nothing = { warnings: [], groups: [], letters: [], unlisted: 0, outage: null };
  return { action: request.action, command: commandOf(request, command), ...nothing, ...shown };
}

const touchedBy = ({ groups = [], letters = [] }: Draft['shown']): Touched[] => [...groups, ...letters];

async function isStale(target: Target, request: Request, then: Preview): Promise<boolean> {
  const now = await draftOf(target, request).catch((error) => {
    if (error?.code !== 'stale' && error?.code !== 'not-found') throw error;
  });
  if (!now) return true;
  const keyOf = (item: Touched): string =>
    JSON.stringify([
      item.messageId,
      'state' in item && item.state === 'closed',
      'mendedBody' in item && item.mendedBody,
    ]);
  const still = new Set(touchedBy(now.shown).map(keyOf));
  if (now.shown.outage?.since !== then.outage?.since) return true;
  return now.shown.isEmpty !== then.isEmpty || touchedBy(then).some((item) => !still.has(keyOf(item)));
}

/** Carries a draft out, between the two writes of its entry in the history. The change is made even if those fail. */
async function apply(target: Target, request: Request, draft: Draft, options: ApplyOptions): Promise<Result> {
  const { signal = new AbortController().signal, onProgress = () => {}, onNotice = () => {} } = options;
  const { action } = request;
  const note = (options.note ?? request.note)?.trim() || undefined;
  const by = await target.caller();
  const run: Run = { by, note, signal, onProgress, onNotice };

  const ledger = target.ledgerTable ? await ledgerOf(target) : undefined;
  const command = commandOf({ ...request, note: undefined }, target.command);
  const recording = ledger && new Recording(ledger, { by, action, note, command });
  const planned = touchedBy(draft.shown).slice(0, 'max' in request ? request.max : undefined);
  const { mend, shown } = draft;
  const intent = { count: planned.length, touched: planned, mend };
  const unbegun = shown.isEmpty ? undefined : await failureOf(recording?.begin(intent));

  const carried = await draft.carryOut(run, unbegun).catch(async (error) => {
    await failureOf(recording?.end({ ...intent, count: 0 }, { ending: 'failed', summary: [explain(error)] }));
    throw error;
  });
  const { result } = carried;
  if (shown.isEmpty && result.count === 0) return result;

  const extent = { count: result.count, touched: carried.touched, mend: carried.mend ?? mend };
  const summary = [
    ...result.summary,
    ...causeInWords(request, shown),
    ...(result.problem ? [result.problem.message] : []),
  ];
  const unended = await failureOf(recording?.end(extent, { ending: result.ending, summary }));
  // A run on dead letters says all that it missed of the ledger in one line.
  const isTold = 'deadLetterQueueUrl' in result && (!recording || unbegun);
  if (isTold || (recording && !unended)) return result;
  const why = recording ? explain(unended) : `The ledger is not known. ${NAME_THE_LEDGER}`;
  return { ...result, notes: [...result.notes, `"unjam history" does not have the outcome of this. ${why}`] };
}

/** A cause's id means nothing to whoever reads the history later. */
function causeInWords(request: Request, { groups = [], letters = [] }: Draft['shown']): string[] {
  const cause = 'filter' in request && request.filter?.cause;
  const error = (groups[0] ?? letters[0])?.error;
  return cause && error ? [`The cause ${cause} is ${patternOf(error)}`] : [];
}

const failureOf = async (work: Promise<void> | undefined): Promise<unknown> => work?.catch((error) => error);
