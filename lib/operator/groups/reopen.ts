// Puts a closed group back in order. Say that deposit 2 was held and has left the queue, that 3 and 4 are parked in the
// dead-letter queue, and that 5 is still on its way there.
//
//   1. The group's row is told to expect a copy of 2, and the copy is sent.    queue: 5 2'        letters: 2 3 4
//   2. The handler parks 5, and holds the copy without a run.                  queue: 2'          letters: 2 3 4 5
//   3. The letter of 2 is deleted, and the others are redriven.                queue: 2' 3 4 5    letters:
//   4. The row becomes a plain hold, which a retry then ends.
//
// The row shows how far it has come, and each step can be repeated. So the command is safe to kill at any point.

import { pause } from '../../../lambda/core/clock.js';
import { finalVerdict } from '../../../lambda/core/history.js';
import type { Hold } from '../../../lambda/core/hold.js';
import type { Run } from '../draft.js';
import { OperatorError } from '../errors.js';
import { readBodies } from '../ledger/copies.js';
import { span } from '../times.js';
import { changeHold, readHold } from './closed.js';
import type { Head } from './list.js';
import type { Content, Site } from './ports.js';
import { readHistory, waitOf } from './rows.js';
import { nextLook } from './wake.js';

export interface Reopening {
  /** For the copy, if no letter of the held message is left. */
  readonly body?: string | undefined;
  readonly force?: boolean | undefined;
}

/** The copy's deduplication id is this and the held message's id. So within five minutes, a repeat sends no second. */
const COPY_OF = 'reopen-';
const PATIENCE_MS = 900_000;

const originalOf = ({ messageId, reopenWith }: Hold): string => reopenWith?.slice(COPY_OF.length) ?? messageId;

const toPlainHold = ({ closedAt: _, reopenWith: __, ...plain }: Hold): Hold => plain;

/** Resolves with the copy that now leads the group, held. */
export async function reopen(site: Site, closed: Head, options: Reopening, run: Run): Promise<Head | 'moved-on'> {
  const { ports, letters } = site;
  const { groupId } = closed;
  const { hold } = await readHold(ports, groupId);
  if (!hold || ![hold.messageId, originalOf(hold)].includes(closed.messageId)) return 'moved-on';

  const isCopyThere = await isCopyHeld(site, hold);
  const messageId = isCopyThere ? originalOf(hold) : hold.messageId;
  if (!isCopyThere) {
    const content = await contentOf(site, { groupId, messageId }, options, run.signal);
    const reopenWith = COPY_OF + messageId;
    const expect = (now: Hold): Hold => ({ closedAt: ports.clock.now(), ...now, reopenWith });
    // If an earlier run's copy has just arrived, the row names that one, and no other is needed.
    if (await changeHold(ports, { groupId, messageId }, expect)) {
      await letters.send({ ...content, groupId, deduplicationId: reopenWith });
    }
  }
  const copy = await copyAtHead(site, groupId, run);
  if (!copy) return 'moved-on';

  // A message that was given up without ever being held has its verdict from just before the hold.
  const verdict = finalVerdict(await readHistory(ports, messageId));
  const since = Math.min(hold.since, verdict ? Date.parse(verdict.at) : hold.since);
  await letters.redriveFollowers({ groupId, messageId, since }, run, options.force ?? false);
  await changeHold(ports, copy, toPlainHold);
  return copy;
}

/** Opens a closed group and leaves its letters. If a retry was killed midway, its copy is still to be skipped. */
export async function open(site: Site, closed: Head): Promise<Head | 'opened' | 'moved-on'> {
  const { hold } = await readHold(site.ports, closed.groupId);
  const isCopyThere = hold !== undefined && (await isCopyHeld(site, hold));
  if (!(await changeHold(site.ports, closed, isCopyThere ? toPlainHold : () => undefined))) return 'moved-on';
  return isCopyThere ? closed : 'opened';
}

/** Throws if `reopen` would. It receives nothing if the ledger knows that the held message was dead-lettered. */
export async function checkReopenable(site: Site, closed: Head, options: Reopening): Promise<void> {
  const { ports } = site;
  const { hold } = await readHold(ports, closed.groupId);
  if (!hold || options.body !== undefined || (await isCopyHeld(site, hold))) return;
  if (finalVerdict(await readHistory(ports, hold.messageId))) return;
  await contentOf(site, closed, options, new AbortController().signal);
}

async function isCopyHeld({ ports }: Site, hold: Hold): Promise<boolean> {
  if (originalOf(hold) === hold.messageId) return false;
  const history = await readHistory(ports, hold.messageId);
  // The handler names the copy in the hold first, and records its wait a moment later.
  return history.version === 0 || waitOf(history, ports.clock.now()) !== undefined;
}

async function contentOf(site: Site, held: Head, { body }: Reopening, signal: AbortSignal): Promise<Content> {
  const { ports, letters, command } = site;
  const letter = await letters.look(held, signal);
  if (letter) return letter;
  if (body !== undefined) return { body };

  const { groupId, messageId } = held;
  const stored = (await readBodies(ports, messageId)).body !== null;
  const steps = [
    ...(stored
      ? ['The ledger has its body, though not its attributes. To save that:']
      : ['The ledger has no copy of its body.']),
    ...(stored ? [`  ${command('groups show', ['--json'], [groupId])} | jq -j .body > held.json`] : []),
    'To send a body in its place, or to open the group and leave the gap:',
    `  ${command('groups retry', ['--body', 'held.json'], [groupId])}`,
    `  ${command('groups skip', [], [groupId])}`,
  ];
  const gone = `No letter of ${messageId}, which held ${groupId}, is left. A purge or expiry may have taken its followers too.`;
  throw new OperatorError('no-letter', [gone, ...steps].join('\n'));
}

/** SQS keeps a group in order, so once the copy is held, all that was ahead of it is in the dead-letter queue. */
async function copyAtHead({ ports }: Site, groupId: string, run: Run): Promise<Head | undefined> {
  const { clock } = ports;
  const since = clock.now();
  while (clock.now() - since < PATIENCE_MS) {
    const { hold } = await readHold(ports, groupId);
    // Another operator has opened it.
    if (hold?.reopenWith === undefined) return undefined;
    const { messageId } = hold;
    const hasArrived = messageId !== originalOf(hold) && waitOf(await readHistory(ports, messageId), clock.now());
    if (hasArrived) return { groupId, messageId };
    run.onProgress({ done: 0, total: null, text: `Waiting for the copy to lead ${groupId}` });
    await pause(clock, nextLook(since, clock.now()) - clock.now());
    run.signal.throwIfAborted();
  }
  throw new Error(`Its copy has not reached the handler within ${span(PATIENCE_MS)}. Check that the consumer runs.`);
}
