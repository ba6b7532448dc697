import type { Waiting } from '../../../lambda/core/history.js';
import { groupTable, OVERDUE, tally, toListed } from '../groups/describe.js';
import { open, waitingGroups } from '../groups/open.js';
import type { LedgerOptions } from '../options.js';
import { report } from '../output.js';
import { wrapped } from '../terminal.js';

export async function run(options: LedgerOptions & { readonly state?: Waiting['state'] }): Promise<void> {
  const opened = await open(options);
  const { queue, ports } = opened;
  const groups = await waitingGroups(opened, options.state);
  const lines =
    groups.length === 0
      ? [`No group ${options.state ? `is ${options.state}` : 'waits'} in ${queue.name}.`]
      : [
          ...groupTable(groups, ports.clock.now()),
          '',
          `Waiting in ${queue.name}: ${tally(groups)}.`,
          ...(groups.some(({ overdue }) => overdue) ? wrapped(OVERDUE) : []),
        ];
  report(options, { queueUrl: queue.url, groups: groups.map(toListed) }, lines);
}
