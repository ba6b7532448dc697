import { applyAndReport, type ChangeOptions, confirmOrStop } from '../apply.js';
import { connectTo } from '../connect.js';
import { report } from '../output.js';
import { paragraphs } from '../terminal.js';

export async function run(options: ChangeOptions & { readonly rate?: number }): Promise<void> {
  const queue = await connectTo(options);
  const plan = await queue.plan({ action: 'dismiss-outage', rate: options.rate });
  const { outage, isEmpty, summary } = plan.preview;
  const unchanged = { queueUrl: queue.queueUrl, outage, dismissed: false, groups: [] };
  const lines = paragraphs(summary);
  if (isEmpty) return report(options, unchanged, lines);
  if (options.dryRun) return report(options, { dryRun: true, ...unchanged }, lines);
  if (!options.yes) await confirmOrStop(lines, 'Dismiss it?');
  await applyAndReport(plan, options, ({ count, groups }) => ({ ...unchanged, dismissed: count > 0, groups }));
}
