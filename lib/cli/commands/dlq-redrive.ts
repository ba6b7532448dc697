import { counted } from '../../../lambda/core/text.js';
import { isOurs, isShared, type Queues, readQueues } from '../../dead-letters/queues.js';
import { type Redriven, redrive } from '../../dead-letters/redrive.js';
import { describeFailures } from '../../producer/send-error.js';
import { totalIn } from '../../sqs/queue-state.js';
import { findTarget, type Target } from '../aws/target.js';
import { describeLetters, listing, whyPartial } from '../dlq/listing.js';
import { noteLeftovers, type Selection, watched } from '../dlq/moving.js';
import type { TargetOptions } from '../options.js';
import { confirm, note, report } from '../output.js';

type Options = TargetOptions & Selection & { readonly dryRun?: boolean; readonly yes?: boolean };

const REJOIN = 'Each rejoins at the end of its group, with all its attempts.';
const NOTHING: Redriven = { moved: 0, failed: [], groupsLeft: { newer: 0, foreign: 0 } };

export async function run(options: Options): Promise<void> {
  const target = await findTarget(options);
  const queues = await readQueues(target.sqs, target.queueUrl);
  if (options.dryRun) return dryRun(target, queues, options);

  const result = (await isWanted(queues, options)) ? await redrive(queues, watched('Redrove', options)) : NOTHING;
  const { moved, failed, groupsLeft } = result;
  const refused = failed.map(({ groupId, code, reason }) => ({ groupId, code, reason }));
  report(options, { queueUrl: target.queueUrl, redriven: moved, groupsLeft, failed: refused }, [
    `Redrove ${counted(moved, 'dead letter')} to ${target.name}.`,
    ...(moved > 0 ? [REJOIN] : []),
  ]);
  const mend = 'Take them out with "unjam dlq drain", and send each to its queue.';
  if (failed.length > 0) {
    note(...describeFailures(failed, () => 'a dead letter that the queue refused'), mend);
    process.exitCode ||= 1;
  }
  noteLeftovers(result, { foreign: mend, resume: 'Run the command again to go on.' });
}

/** Nobody is asked to confirm the redrive of an empty queue. */
async function isWanted(queues: Queues, options: Options): Promise<boolean> {
  if (options.yes) return true;
  if (totalIn(queues.deadLetters) === 0) return false;
  note(REJOIN);
  if (await confirm(question(queues, options))) return true;
  throw new Error('Nothing was redriven.');
}

function question({ source, deadLetters }: Queues, { group, max }: Selection): string {
  const total = totalIn(deadLetters);
  const limit = max !== undefined && max < total ? `up to ${max.toLocaleString('en-US')} of ` : '';
  const which = group === undefined ? `about ${counted(total, 'dead letter')}` : `the dead letters of group ${group}`;
  return `Redrive ${limit}${which} to ${source.name}?`;
}

async function dryRun(target: Target, queues: Queues, options: Options): Promise<void> {
  const shared = await isShared(queues);
  const closed = new Set<string>();
  const found = await listing(target, queues, options, (letters) =>
    letters.filter((letter) => {
      if (!isOurs(queues, shared, letter)) closed.add(letter.groupId);
      return !closed.has(letter.groupId);
    }),
  );
  const { deadLetters, total } = found;
  const more = found.partial && deadLetters.length !== options.max;
  const others = more ? `, and more of about ${total.toLocaleString('en-US')} in all` : '';
  report(options, { dryRun: true, ...found }, [
    ...describeLetters(found, options),
    `Would redrive ${counted(deadLetters.length, 'dead letter')} to ${target.name}${others}.`,
    ...(more ? [whyPartial(found, queues, options)] : []),
    ...(closed.size > 0 ? [`Would leave ${counted(closed.size, 'group')} that may belong to another queue.`] : []),
    ...(deadLetters.length > 0 ? [REJOIN] : []),
  ]);
}
