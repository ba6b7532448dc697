import { counted } from '../../../lambda/core/text.js';
import { NOTHING_MOVED } from '../../operator/dead-letters/move.js';
import { redrive } from '../../operator/dead-letters/redrive.js';
import { describeFailures } from '../../producer/send-error.js';
import { readBodyFile } from '../body-file.js';
import { type AskingOptions, dryRun, isWanted } from '../dlq/asking.js';
import { leftovers, watched } from '../dlq/moving.js';
import { openQueues } from '../dlq/open.js';
import { note, reportDone } from '../output.js';

const REJOIN = 'Each rejoins at the end of its group, with all its attempts.';

export async function run(options: AskingOptions & { readonly body?: string }): Promise<void> {
  const { body: bodyFile, id } = options;
  if (bodyFile !== undefined && id?.length !== 1) throw new Error('--body mends one message. Name it with one --id.');
  const mendedBody = bodyFile === undefined ? undefined : await readBodyFile(bodyFile);
  const queues = await openQueues(options);
  const { name, url } = queues.source;
  const action = (which: string): string =>
    `redrive ${which} to ${name}${bodyFile ? ` with the body in ${bodyFile}` : ''}`;
  if (options.dryRun) return dryRun(queues, options, action, REJOIN);

  const moved = (await isWanted(queues, options, action, REJOIN))
    ? await redrive(queues, { ...watched('Redrove', options), mendedBody })
    : { ...NOTHING_MOVED, failed: [] };
  const { ids, failed, overtaken } = moved;
  const left = await leftovers(queues, options, moved, {
    resume: 'Run the command again to go on.',
    ...(bodyFile && { withFile: 'Mend its line there, and send it with "unjam send" and the same --id.' }),
  });
  const refused = failed.map(({ groupId, code, reason }) => ({ groupId, code, reason }));
  reportDone(
    options,
    { queueUrl: url, redriven: ids.length, ...left.fields, overtaken: [...overtaken], failed: refused },
    [
      `Redrove ${counted(ids.length, 'dead letter')} to ${name}.`,
      ...(ids.length > 0 ? [REJOIN] : []),
      ...(overtaken.size > 0 ? [describeOvertaken([...overtaken])] : []),
    ],
  );
  if (failed.length > 0) {
    const mend = 'Take them out with "unjam dlq drain", and mend them.';
    note(...describeFailures(failed, () => 'a dead letter that the queue refused'), mend);
    process.exitCode ||= 1;
  }
  left.tell();
}

function describeOvertaken(groups: readonly string[]): string {
  const where = groups.length === 1 ? `group ${groups[0]}` : counted(groups.length, 'group');
  return `In ${where} an earlier dead letter stays behind. If it is redriven, it will run after these.`;
}
