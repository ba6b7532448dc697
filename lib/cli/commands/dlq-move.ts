// `dlq redrive`, `dlq delete` and `dlq drain`.

import type { Connection, Filter, LettersRequest, LettersResult } from '../../operator/words.js';
import { applyAndReport, type ChangeOptions, confirmOrStop } from '../apply.js';
import { readBodyFile } from '../body-file.js';
import { connectTo } from '../connect.js';
import { listingJson, listingLines, watchedPeek } from '../dlq/listing.js';
import { filterIn } from '../filter-options.js';
import { report } from '../output.js';
import { paragraphs } from '../terminal.js';

interface Options extends ChangeOptions, Filter {
  readonly action: LettersRequest['action'];
  readonly max?: number;
  readonly rate?: number;
  readonly body?: string;
  readonly force?: boolean;
  readonly file?: string;
  readonly anyQueue?: boolean;
}

export async function run(options: Options): Promise<void> {
  const request = await requestOf(options);
  const queue = await connectTo(options);
  let plan = await queue.plan(request);
  const { summary, warnings, isEmpty } = plan.preview;
  if (options.dryRun) {
    const seen = await plan.peek(watchedPeek(options.max));
    const lines = [...listingLines(seen, queue.name), ...paragraphs(warnings)];
    return report(options, { dryRun: true, ...listingJson(seen) }, lines);
  }
  // A drain loses nothing, so it does not ask.
  if (!options.yes && request.action !== 'drain') {
    // Nobody is asked about an empty queue. But SQS's count can lag, so nothing may be taken either.
    if (isEmpty) plan = await queue.plan({ ...request, max: 0 });
    else await confirmOrStop(paragraphs([...summary, ...warnings]));
  }
  await applyAndReport(plan, options, (result) => toJson(queue, request, result));
}

async function requestOf(options: Options): Promise<LettersRequest> {
  const { action, max, rate, force, file = '', anyQueue } = options;
  const selection = { filter: filterIn(options), max };
  if (action === 'delete') return { action, ...selection };
  if (action === 'drain') return { action, ...selection, file, anyQueue };
  return { action, ...selection, rate, force, body: await readBodyFile(options.body) };
}

function toJson({ queueUrl }: Connection, request: LettersRequest, result: LettersResult): object {
  const { deadLetterQueueUrl, count, groupsLeft, behind, overtaken, failed } = result;
  const left = { groupsLeft, behind };
  if (request.action === 'delete') return { deadLetterQueueUrl, deleted: count, ...left };
  if (request.action === 'drain') {
    return { deadLetterQueueUrl, drained: count, file: count > 0 ? request.file : null, ...left };
  }
  return { queueUrl, redriven: count, ...left, overtaken, failed };
}
