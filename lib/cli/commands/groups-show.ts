import { commandsLike } from '../command-line.js';
import { connectTo } from '../connect.js';
import { footnotes } from '../groups/describe.js';
import { describeGroup } from '../groups/details.js';
import type { LedgerOptions } from '../options.js';
import { report } from '../output.js';

export async function run(options: LedgerOptions & { readonly group: string }): Promise<void> {
  const group = await (await connectTo(options)).group(options.group);
  const command = (action: string, ...words: string[]): string =>
    `  ${commandsLike(options)(`groups ${action}`, words, [group.groupId])}`;
  report(options, group, [
    ...describeGroup(group, Date.parse(group.asOf)),
    '',
    ...(group.overdue ? [...footnotes([group]), ''] : []),
    group.state === 'closed'
      ? 'To put the group back in order, to do that with another body, or to open it and leave the gap:'
      : 'To run it now, to run it with another body, or to dead-letter it:',
    command('retry'),
    command('retry', '--body', 'mended.json'),
    command('skip'),
  ]);
}
