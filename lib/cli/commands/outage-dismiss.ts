import { counted } from '../../../lambda/core/text.js';
import { dismissOutage, readOutage } from '../../operator/groups/outage.js';
import { confirmOrStop } from '../confirm.js';
import { explain } from '../explain.js';
import { carryOutAll } from '../groups/carry-out.js';
import { describeOutage, outageJson } from '../groups/describe.js';
import { type Opened, open, waitingGroups } from '../groups/open.js';
import type { LedgerOptions } from '../options.js';
import { note, report, reportDone } from '../output.js';
import { wrapped } from '../terminal.js';

interface Options extends LedgerOptions {
  readonly rate?: number;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

const EFFECT =
  'Once it is dismissed, nothing is spared for patienceSeconds, an hour by default. Each message that spends its ' +
  'attempts is then dead-lettered or held, so if a service is really down, healthy messages go too.';

export async function run(options: Options): Promise<void> {
  const opened = await open(options);
  const { queue, ports } = opened;
  const { outage } = await readOutage(ports);
  const unchanged = { queueUrl: queue.url, outage: outage ? outageJson(outage) : null, dismissed: false, groups: [] };
  const none = [`There is no outage on ${queue.name}, so nothing was changed.`];
  if (!outage) return report(options, unchanged, none);

  const lines = [
    ...wrapped(`${queue.name} has had an outage ${describeOutage(outage, ports.clock.now())}.`),
    `  ${outage.error}`,
    ...wrapped(EFFECT),
  ];
  if (options.dryRun) return report(options, { dryRun: true, ...unchanged }, lines);
  if (!options.yes) await confirmOrStop(lines, 'Dismiss it?');
  if (!(await dismissOutage(ports))) return report(options, { ...unchanged, outage: null }, none);

  const { groups, lines: woken } = await wakeSpared(opened, options);
  reportDone(options, { ...unchanged, dismissed: true, groups }, [
    `Dismissed the outage on ${queue.name}.`,
    ...woken.flatMap((line) => wrapped(line)),
  ]);
}

/** The dismissal stands without this, as it must on a table that has no index. */
async function wakeSpared(
  opened: Opened,
  { rate }: Options,
): Promise<{ groups: readonly object[]; lines: readonly string[] }> {
  try {
    const spared = await waitingGroups(opened, 'spared');
    if (spared.length === 0) return { groups: [], lines: [] };
    note(`The outage is dismissed. Waking ${counted(spared.length, 'spared group')}…`);
    return await carryOutAll(opened.ports, spared, { action: 'retry' }, { rate });
  } catch (error) {
    note(...wrapped(`The spared messages were not woken, so each runs when its wait ends. ${explain(error)}`));
    return { groups: [], lines: [] };
  }
}
