import { counted } from '../../../lambda/core/text.js';
import type { HistoryEntry, HistoryFilter, RecordedBody } from '../../operator/words.js';
import { connectTo } from '../connect.js';
import type { LedgerOptions } from '../options.js';
import { report } from '../output.js';
import { field, toSecond } from '../terminal.js';

const TOUCHED_SHOWN = 3;
const LINES_SHOWN = 4;

export async function run(options: LedgerOptions & HistoryFilter & { readonly full?: boolean }): Promise<void> {
  const { action, by, group, id, since, max, full = false } = options;
  const queue = await connectTo(options);
  const entries = await queue.history({ action, by, group, id, since, max });
  report(options, { queueUrl: queue.queueUrl, entries }, [
    // The latest comes last, next to the prompt.
    ...entries.toReversed().flatMap((entry) => describe(entry, full)),
    `Found ${counted(entries.length, 'change')} to ${queue.name}. The history goes back 15 days.`,
  ]);
}

function describe(entry: HistoryEntry, full: boolean): string[] {
  const { at, action, by, ending, note, command, count, touched, summary, mend } = entry;
  const named = full ? touched : touched.slice(0, TOUCHED_SHOWN);
  const more = named.length > 0 ? count - named.length : 0;
  const side = (label: string, recorded: RecordedBody | null): string =>
    field(label, recorded ? (recorded.body ?? `(sha256 ${recorded.digest})`) : '(not seen)', full);
  const result =
    ending === 'unfinished'
      ? ['It is still running, or was killed.']
      : summary.slice(0, full ? undefined : LINES_SHOWN);
  return [
    [toSecond(at), action, ending, by].join('  '),
    ...(note ? [field('note', note, true)] : []),
    field('ran', command, full),
    ...named.map(({ groupId, messageId }, place) => field(place ? '' : 'on', `${groupId}  ${messageId}`, true)),
    ...(more > 0 ? [field('', `and ${more.toLocaleString('en-US')} more`)] : []),
    ...(mend ? [side('before', mend.before), side('after', mend.after)] : []),
    ...result.map((line, place) => field(place ? '' : 'result', line, full)),
    '',
  ];
}
