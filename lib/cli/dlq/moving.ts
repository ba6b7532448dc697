import { existsSync } from 'node:fs';
import { counted } from '../../../lambda/core/text.js';
import { type Filter, isFiltering } from '../../operator/dead-letters/filter.js';
import type { Moved, MoveOptions, Obstacle } from '../../operator/dead-letters/move.js';
import type { Queues } from '../../operator/dead-letters/queues.js';
import { type Remainder, reconcile } from '../../operator/dead-letters/remainder.js';
import { commandLine, ledgerCommand } from '../command-line.js';
import { explain } from '../explain.js';
import { interruption } from '../interrupt.js';
import { type LedgerOptions, NAME_THE_LEDGER } from '../options.js';
import { note, progress } from '../output.js';
import { wrapped } from '../terminal.js';
import { filterWords } from './filter-options.js';

export interface MovingOptions extends LedgerOptions, Filter, Pick<MoveOptions, 'max' | 'rate' | 'anyQueue'> {}

/** Ties a run to the terminal. `verb` is in the past tense. */
export function watched(verb: string, options: MovingOptions): MoveOptions {
  let told = false;
  return {
    ...options,
    filter: options,
    signal: interruption(),
    onProgress: (moved) => progress(() => `${verb} ${counted(moved, 'dead letter')}`),
    onWait() {
      if (!told) note('Waiting for dead letters that another run has in flight, or had when it was killed…');
      told = true;
    },
  };
}

const WHY_UNCLAIMED = 'The dead-letter queue is shared, or sqs:ListDeadLetterSourceQueues is not allowed on it.';

const KEEP_THE_REST =
  'The send copies those that it leaves to a new file. Keep that one and delete the drained file, which would send the ' +
  'matches twice.';

const say = (prose: string): void => note(...wrapped(prose));

export interface Advice {
  /** How to go on after an error. */
  readonly resume: string;
  /** What to do with the file that holds the matches behind. Without it, `send` is the second step. */
  readonly withFile?: string;
}

/** What a run left behind: fields for its result, and a function that tells the operator and sets the exit code. */
export async function leftovers(
  queues: Queues,
  options: MovingOptions,
  moved: Moved,
  advice: Advice,
): Promise<{ fields: object; tell(): void }> {
  const remainder = await reconcile(queues, options, moved);
  const steps = stepsTo(remainder, options, advice);
  const groupsAt = (obstacle: Obstacle): number => [...moved.obstacles.values()].filter((it) => it === obstacle).length;
  const [newer, unclaimed, foreign] = [groupsAt('newer'), groupsAt('unclaimed'), groupsAt('foreign')];
  const movedIds = new Set(moved.ids);
  const notFound = moved.complete ? (options.id ?? []).filter((id) => !movedIds.has(id)) : [];
  const { behind, behindForeign, exact, groups, missing } = remainder;

  function tell(): void {
    if (!queues.ledger && moved.ids.length > 0) {
      say(`The ledger is not known, so "unjam dlq summary" will still count these letters. ${NAME_THE_LEDGER}`);
    }
    if (newer > 0) say(`Left the dead letters that arrived meanwhile, in ${counted(newer, 'group')}.`);
    if (moved.passedForeign) say('Left the dead letters of other queues that share the dead-letter queue.');
    if (foreign > 0) say(`Ten letters of other queues lead ${counted(foreign, 'group')}, and hide any behind them.`);
    if (unclaimed > 0)
      say(`Left ${counted(unclaimed, 'group')} at a dead letter that names no queue. ${WHY_UNCLAIMED}`);
    const unread = groupsAt('unread');
    if (unread > 0)
      say(
        `Left ${counted(unread, 'group')} at a dead letter whose cause only the ledger knows. Run this again with access to it.`,
      );
    if (foreign + unclaimed > 0) say('"unjam dlq drain --any-queue" takes them, and names the queue of each line.');
    if (groups.length > 0) {
      say(describeBehind(remainder));
      note(...steps.map((step) => `  ${step}`));
      say(`The drain takes all the dead letters of those groups. ${advice.withFile ?? KEEP_THE_REST}`);
    }
    if (missing > 0) {
      const matches = counted(missing, 'more match', 'more matches');
      say(`The ledger lists ${matches}, which SQS did not show. Unless another run or tool took them, run this again.`);
    }
    if (notFound.length > 0) say(`Did not reach ${notFound.join(', ')}. "unjam dlq list" shows the ids.`);
    if (moved.cause !== undefined) note(explain(moved.cause), `Nothing is lost. ${advice.resume}`);
    if (unclaimed + unread + behind + behindForeign + notFound.length > 0 || moved.cause !== undefined)
      process.exitCode ||= 1;
  }

  const groupsLeft = { newer, foreign: foreign + unclaimed };
  return { fields: { groupsLeft, behind: groups.length > 0 ? { count: behind, exact, groups, steps } : null }, tell };
}

function describeBehind({ behind, exact, groups }: Remainder): string {
  const known = counted(behind, 'match lies', 'matches lie');
  const count = exact ? known : behind > 0 ? `At least ${known}` : 'More matches may lie';
  const where = `behind ten other letters in ${counted(groups.length, 'group')}`;
  return `${count} ${where}, and SQS shows only ten of a group. To reach them:`;
}

function stepsTo({ groups }: Remainder, options: MovingOptions, { withFile }: Advice): string[] {
  let number = 1;
  while (existsSync(`drained-${number}.jsonl`)) number++;
  const file = `drained-${number}.jsonl`;
  const drain = ['dlq', 'drain', file, ...filterWords({ group: groups })];
  if (options.anyQueue) drain.push('--any-queue');
  const filter = { ...options, group: undefined };
  const send = withFile || !isFiltering(filter) ? [] : [commandLine(['send', file, ...filterWords(filter)], options)];
  return [ledgerCommand(drain, options), ...send];
}
