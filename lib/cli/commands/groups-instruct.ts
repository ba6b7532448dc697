// `groups retry` and `groups skip`.

import type { Waiting } from '../../../lambda/core/history.js';
import { LEAVE_ALONE_MS } from '../../../lambda/core/instruction.js';
import { checkFits, type Wish } from '../../operator/groups/instruct.js';
import type { WaitingGroup } from '../../operator/groups/list.js';
import { invocationMs } from '../../operator/groups/rows.js';
import { lambdaClient } from '../aws/clients.js';
import { isPaused, listMappings } from '../aws/mappings.js';
import { readBodyFile } from '../body-file.js';
import { commandLine } from '../command-line.js';
import { confirmOrStop } from '../confirm.js';
import { carryOutAll } from '../groups/carry-out.js';
import { groupCommand } from '../groups/command-lines.js';
import { groupTable, span, tally, toListed } from '../groups/describe.js';
import { describeGroup, findGroup } from '../groups/details.js';
import { type Opened, open, waitingGroups } from '../groups/open.js';
import type { LedgerOptions } from '../options.js';
import { note, report, reportDone } from '../output.js';
import { wrapped } from '../terminal.js';

interface Options extends LedgerOptions {
  readonly action: Wish['action'];
  readonly group?: string;
  readonly id?: string;
  readonly all?: boolean;
  readonly state?: Waiting['state'];
  readonly body?: string;
  readonly rate?: number;
  readonly wait?: boolean;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

/** The heads that the operator is shown. The instruction is for these messages, whatever happens meanwhile. */
interface Selection {
  readonly groups: readonly WaitingGroup[];
  readonly lines: readonly string[];
}

const SHOWN = 10;

export async function run(options: Options): Promise<void> {
  const { action, group, all } = options;
  if ((group === undefined) === !all) throw new Error(`Name one group to ${action}, or pass --all, but not both.`);
  const wish = { action, body: options.body === undefined ? undefined : await readBodyFile(options.body) };
  checkFits(wish);

  const opened = await open(options);
  const { queue, ports } = opened;
  const [{ groups, lines }, paused] = await Promise.all([
    group === undefined ? selectAll(opened, options) : selectOne(opened, group, options),
    isConsumerPaused(opened),
  ]);
  if (groups.length === 0) {
    const nothing = { queueUrl: queue.url, groups: [], unfinished: 0 };
    return report(options, nothing, [`No group ${options.state ? `is ${options.state}` : 'waits'} in ${queue.name}.`]);
  }

  const plan = planOf(groups, opened, options);
  if (options.dryRun) {
    return report(options, { dryRun: true, queueUrl: queue.url, groups: groups.map(toListed) }, [
      ...lines,
      '',
      ...plan,
    ]);
  }
  if (!options.yes) await confirmOrStop([...lines, '', ...plan], 'Go ahead?');

  if (paused) note(`The consumer is paused, so nothing happens until: ${commandLine(['resume'], options)}`);
  noteDelay(groups, ports.clock.now());
  const { ok, lines: outcome, ...result } = await carryOutAll(ports, groups, wish, options);
  reportDone(
    options,
    { queueUrl: queue.url, ...result },
    outcome.flatMap((line) => wrapped(line)),
  );
  if (!ok) process.exitCode ||= 1;
}

async function selectOne(opened: Opened, groupId: string, options: Options): Promise<Selection> {
  const group = await findGroup(opened, groupId, options);
  const { id = group.messageId, state = group.wait.state } = options;
  const look = `Nothing was changed. See it with:\n  ${groupCommand('show', groupId, options)}`;
  if (id !== group.messageId)
    throw new Error(`${groupId} is led by the message ${group.messageId}, not ${id}. ${look}`);
  if (state !== group.wait.state) throw new Error(`${groupId} is ${group.wait.state}, not ${state}. ${look}`);
  return { groups: [group], lines: describeGroup(group, opened.ports.clock.now()) };
}

async function selectAll(opened: Opened, { state, dryRun }: Options): Promise<Selection> {
  const groups = await waitingGroups(opened, state);
  const shown = dryRun ? groups : groups.slice(0, SHOWN);
  const more = groups.length - shown.length;
  const lines = groupTable(shown, opened.ports.clock.now());
  return { groups, lines: more > 0 ? [...lines, `and ${more.toLocaleString('en-US')} more`] : lines };
}

function planOf(groups: readonly WaitingGroup[], { queue }: Opened, { action, all, body }: Options): string[] {
  const which = all
    ? `the first message of each of ${tally(groups)} in ${queue.name}`
    : `this message of ${queue.name}`;
  const has = (...states: Waiting['state'][]): boolean => groups.some(({ wait }) => states.includes(wait.state));
  const sentences =
    action === 'retry'
      ? [
          `Retry runs ${which} now${body === undefined ? '' : `, with the body in ${body}`}.`,
          has('held') && 'A held message has all its attempts again.',
          has('retrying') && 'One that is retrying spends its next attempt.',
        ]
      : [
          `Skip dead-letters ${which}. Its followers then run without it.`,
          all && has('retrying', 'postponed', 'spared') && 'Those that are not held may yet succeed: see --state.',
        ];
  return wrapped(sentences.filter(Boolean).join(' '));
}

/** Only a courtesy, so it needs no permission. */
async function isConsumerPaused({ target, queue }: Opened): Promise<boolean> {
  const mappings = await listMappings(await lambdaClient(target), queue.arn).catch(() => []);
  return mappings.length > 0 && mappings.every(isPaused);
}

/** Says why the command is about to stand still. */
function noteDelay(groups: readonly WaitingGroup[], now: number): void {
  const delayOf = ({ wait }: WaitingGroup): number =>
    wait.until <= now ? invocationMs(wait) : Math.min(wait.invocationEndsAt, wait.until) - now;
  const longest = groups.reduce((most, group) => Math.max(most, delayOf(group)), 0);
  if (longest < LEAVE_ALONE_MS / 2) return;
  note(
    ...wrapped(`This can take ${span(longest)}: a message is not woken while an invocation may still be running it.`),
  );
}
