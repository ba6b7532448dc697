// `pause` and `resume`.

import type { MappingRequest } from '../../operator/words.js';
import { applyAndReport, type ChangeOptions } from '../apply.js';
import { connectTo } from '../connect.js';
import { note } from '../output.js';
import { paragraphs } from '../terminal.js';

export async function run(options: ChangeOptions & MappingRequest): Promise<void> {
  const { action } = options;
  const queue = await connectTo(options);
  const plan = await queue.plan({ action, mapping: options.mapping });
  note(...paragraphs(plan.preview.warnings));
  await applyAndReport(plan, options, ({ mapping, count, retentionSeconds }) => ({
    queueUrl: queue.queueUrl,
    mapping,
    paused: action === 'pause',
    changed: count > 0,
    retentionSeconds,
  }));
}
