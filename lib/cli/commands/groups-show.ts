import { groupCommand } from '../groups/command-lines.js';
import { OVERDUE } from '../groups/describe.js';
import { describeGroup, detailsJson, findGroup } from '../groups/details.js';
import { open } from '../groups/open.js';
import type { LedgerOptions } from '../options.js';
import { report } from '../output.js';
import { wrapped } from '../terminal.js';

export async function run(options: LedgerOptions & { readonly group: string }): Promise<void> {
  const opened = await open(options);
  const group = await findGroup(opened, options.group, options);
  const command = (action: string, ...words: string[]): string =>
    `  ${groupCommand(action, group.groupId, options, ...words)}`;
  report(options, detailsJson(group), [
    ...describeGroup(group, opened.ports.clock.now()),
    '',
    ...(group.overdue ? [...wrapped(OVERDUE), ''] : []),
    'To run it now, to run it with another body, or to dead-letter it:',
    command('retry'),
    command('retry', '--body', 'mended.json'),
    command('skip'),
  ]);
}
