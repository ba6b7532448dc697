import { counted } from '../../../lambda/core/text.js';
import { written } from '../../message-file/format.js';
import { totalIn } from '../../sqs/queue-state.js';
import { isFiltering } from '../filter.js';
import { readCopies } from '../ledger/copies.js';
import type { Filter, Peeked, PeekedLetter, PeekOptions } from '../types/index.js';
import { type Looking, peek, type Sighting } from './peek.js';
import type { Queues } from './queues.js';
import { chooser, type Selection } from './selection.js';

const DEFAULT_MAX = 100;

/** The dead letters that match, with their bodies. */
export async function view(queues: Queues, filter: Filter, options: PeekOptions): Promise<Peeked> {
  const { seen, whyPartial } = await look(queues, filter, options);
  const shown = counted(seen.letters.length, isFiltering(filter) ? 'matching dead letter' : 'dead letter');
  const ofAll = seen.partial ? `, which holds about ${seen.total.toLocaleString('en-US')}` : '';
  const summary = [
    `Found ${shown} in ${queues.deadLetters.name}${ofAll}.`,
    ...whyPartial,
    ...(seen.partial && !isFiltering(filter) ? ['"unjam dlq summary" counts them all by cause.'] : []),
  ];
  return { ...seen, summary };
}

/** The dead letters that a run would take. `action` gives `redrive 3 dead letters to orders.fifo`. */
export async function rehearse(
  queues: Queues,
  selection: Selection,
  action: (which: string) => string,
  options: PeekOptions,
): Promise<Peeked> {
  const choose = chooser(queues, selection);
  let unclaimed = 0;
  const { seen, whyPartial } = await look(queues, selection.filter, options, (letters) => {
    const { taken, stop } = choose(letters);
    if (stop === 'unclaimed') unclaimed++;
    return taken;
  });
  const { letters, partial, total } = seen;
  const more = partial && letters.length !== options.max;
  const hidden = letters.filter(({ attributes }) => attributes === null).length;
  const others = more ? `, and perhaps more of about ${total.toLocaleString('en-US')} in all` : '';
  const limit = isFiltering(selection.filter)
    ? ' A run reaches those that fewer than ten unselected letters lead.'
    : '';
  const matches = counted(hidden, 'more match', 'more matches');
  const summary = [
    `Would ${action(counted(letters.length - hidden, 'dead letter'))}${others}.`,
    ...(more ? whyPartial : []),
    ...(hidden > 0 ? [`The ledger lists ${matches} above, which SQS does not show yet.${limit}`] : []),
    ...(unclaimed > 0 ? [`Would leave ${counted(unclaimed, 'group')} that may belong to another queue.`] : []),
  ];
  return { ...seen, summary };
}

async function look(
  queues: Queues,
  filter: Filter,
  { max = DEFAULT_MAX, signal = new AbortController().signal, onProgress, onNotice }: PeekOptions,
  pick?: Looking['pick'],
): Promise<{ seen: Omit<Peeked, 'summary'>; whyPartial: string[] }> {
  const { source, deadLetters, ledger } = queues;
  const onSeen = (done: number): void =>
    onProgress?.({ done, total: null, text: `Looked at ${counted(done, 'dead letter')}` });
  const { sightings, partial = null } = await peek(queues, { filter, pick, max, signal, onProgress: onSeen });

  const hidden = sightings.filter((sighting) => !('body' in sighting)).map(({ diagnosis }) => diagnosis.messageId);
  const copies = await ledger?.try('read', () => readCopies(ledger.ledger, hidden));
  const copyOf = new Map(hidden.map((id, place) => [id, copies?.[place]]));
  for (const lapse of ledger?.lapses ?? []) onNotice?.(lapse);

  const letters = sightings.map((one) => toPeeked(one, source.name, copyOf.get(one.diagnosis.messageId)));
  const total = Math.max(totalIn(deadLetters), letters.length - hidden.length);
  const why = {
    max: `it stops at ${max}, which --max changes`,
    ten: 'SQS shows only the first ten of a group',
    'in-flight': 'some are in flight, leased by another reader',
    count: "SQS's count, which can lag by a minute, is higher",
  };
  return {
    seen: { deadLetterQueueUrl: deadLetters.url, total, partial, letters },
    whyPartial: partial ? [`The view is partial: ${why[partial]}.`] : [],
  };
}

function toPeeked(sighting: Sighting, ours: string, copy: string | undefined): PeekedLetter {
  const { groupId, diagnosis } = sighting;
  if (!('body' in sighting)) return { groupId, ...diagnosis, queue: ours, body: copy ?? null, attributes: null };
  const queue = sighting.owner === 'ours' ? ours : (sighting.queue ?? null);
  return { groupId, ...diagnosis, queue, body: sighting.body, attributes: written(sighting.attributes) ?? {} };
}
