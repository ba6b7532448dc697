import { counted, printable } from '../../../lambda/core/text.js';
import { follow, type Sequel } from '../../operator/groups/follow.js';
import type { Outcome, Wish } from '../../operator/groups/instruct.js';
import { instructAll } from '../../operator/groups/instruct-all.js';
import type { Head } from '../../operator/groups/list.js';
import type { Ports } from '../../operator/groups/ports.js';
import { isDenied } from '../../sqs/faults.js';
import { explain, howToGrant } from '../explain.js';
import { interruption } from '../interrupt.js';
import { progress } from '../output.js';
import { span } from './describe.js';

interface Done extends Outcome {
  readonly sequel?: Sequel;
}

export interface CarriedOut {
  /** As `--json` shows them. */
  readonly groups: readonly object[];
  /** Groups that were not begun, or not finished, because of an error or Ctrl-C. */
  readonly unfinished: number;
  readonly lines: readonly string[];
  /** Nothing went otherwise than the operator wished. */
  readonly ok: boolean;
}

/** So many groups are named. The rest are counted. */
const NAMED = 10;

/** Retries or skips the heads, with progress on the terminal, and words what came of it. */
export async function carryOutAll(
  ports: Ports,
  heads: readonly Head[],
  wish: Wish,
  { rate, wait }: { readonly rate?: number; readonly wait?: boolean },
): Promise<CarriedOut> {
  const denied = new AbortController();
  const signal = AbortSignal.any([interruption(), denied.signal]);
  let count = 0;
  // It loads the credentials and connects, which the first wake has no time for.
  await ports.queue.connect?.();
  const { results, cause } = await instructAll<Done>(ports, heads, wish, {
    rate,
    signal,
    async after(outcome, turns) {
      if (outcome.cause && isDenied(outcome.cause as Error)) denied.abort(outcome.cause);
      const sequel = wait ? await follow(ports, outcome, turns, signal) : undefined;
      count++;
      progress(() => `Done with ${count.toLocaleString('en-US')} of ${counted(heads.length, 'group')}`);
      return { ...outcome, sequel };
    },
  });
  if (cause && results.length === 0) throw cause;

  const unfinished = heads.length - results.length;
  const [good, bad] = [true, false].map((wanted) => results.filter((done) => isAsWished(done, wish, wait) === wanted));
  const now = ports.clock.now();
  const named = (heads.length === 1 ? results : (bad ?? [])).slice(0, NAMED);
  const lines = [
    ...named.flatMap((done) => sentences(done, now).map((sentence) => `${done.groupId}: ${sentence}`)),
    ...(heads.length > 1 ? [summary(results)] : []),
    ...(unfinished > 0
      ? [`Stopped with ${counted(unfinished, 'group')} left. ${cause ? explain(cause) : ''}`.trim()]
      : []),
    ...howToGrant(denied.signal.reason ?? cause),
  ];
  return { groups: results.map(toJson), unfinished, lines, ok: good?.length === heads.length };
}

function isAsWished({ result, overruled, followersLeft, sequel }: Done, { action }: Wish, wait = false): boolean {
  if (overruled || result === 'not-woken' || followersLeft > 0) return false;
  return !wait || sequel?.kind === (action === 'retry' ? 'settled' : 'dead-lettered');
}

function sentences(done: Done, now: number): string[] {
  const { instruction, overruled, followersLeft, sequel } = done;
  const other = instruction?.action === 'retry' && instruction.body !== undefined ? ' with a mended body' : '';
  const followers = `${counted(followersLeft, 'follower')} could not be woken, and will run in order when the old wait ends.`;
  return [
    ...(overruled ? [`An earlier instruction, to ${instruction?.action}${other}, stands. Yours was not stored.`] : []),
    sequel ? describeSequel(sequel, now) : describeResult(done),
    ...(followersLeft > 0 ? [followers] : []),
  ];
}

function describeResult({ result, instruction, cause }: Done): string {
  const [now, later] = instruction?.action === 'skip' ? ['skipping', 'is skipped'] : ['running', 'runs'];
  return {
    obeyed: `The handler is ${now} the message.`,
    woken: `The message is awake, and ${later} as soon as Lambda receives it.`,
    overdue: `The message is due, but nothing has received it. If it is still in the queue, it ${later} when something does.`,
    'not-woken': `The message ${later} when its wait ends, but could not be woken. ${cause ? explain(cause) : ''}`,
    'moved-on': 'The message moved on by itself, so nothing was done.',
  }[result];
}

function describeSequel(sequel: Sequel, now: number): string {
  if (sequel.kind === 'settled') return 'The message is done, and the group goes on.';
  if (sequel.kind === 'dead-lettered') {
    return `The message was dead-lettered (${sequel.verdict.reason}), and the group goes on.`;
  }
  const { state, until, error } = sequel.wait;
  return `It failed again, and ${state === 'held' ? 'is held' : `runs next in ${span(until - now)}`}. ${printable(error)}`;
}

/** `48 woken, 2 moved on.` */
function summary(results: readonly Done[]): string {
  const counts = new Map<string, number>();
  for (const { result, sequel, overruled } of results) {
    const sequelWord =
      sequel && { settled: 'done', 'dead-lettered': 'dead-lettered', waiting: 'failed again' }[sequel.kind];
    const word = overruled
      ? 'with an earlier instruction'
      : (sequelWord ?? result.replace('obeyed', 'woken').replace('-', ' '));
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  const parts = [...counts].map(([word, count]) => counted(count, word, word));
  return `${counted(results.length, 'group')}: ${parts.join(', ') || 'none'}.`;
}

function toJson({ groupId, messageId, instruction, overruled, result, followersLeft, cause, sequel }: Done): object {
  const error = sequel?.kind === 'waiting' ? sequel.wait.error : cause && explain(cause);
  return {
    groupId,
    messageId,
    action: instruction?.action ?? null,
    overruled,
    result,
    followersLeft,
    outcome: sequel?.kind,
    error,
  };
}
