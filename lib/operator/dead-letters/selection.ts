import { SQS } from '../../../lambda/core/sqs.js';
import { matcher } from '../filter.js';
import { grouped } from '../grouped.js';
import type { Closures } from '../groups/closed.js';
import type { Filter } from '../types/index.js';
import type { Diagnosed } from './diagnosis.js';
import type { Letter } from './letter.js';
import type { Queues } from './queues.js';

/** What one receive showed of one group: its first letters, in order. */
export interface Front<Item extends Letter = Diagnosed> {
  readonly groupId: string;
  readonly letters: readonly Item[];
  /**
   * `all`: the group has no more. `ten`: the most that SQS shows of a group. `cut`: it only filled up a batch, as b
   * does after 7 of a. While those 3 are leased SQS hides b's rest; once they are released, b gets a batch to itself.
   */
  readonly shows: 'all' | 'ten' | 'cut';
}

export function frontsOf<Item extends Letter>(batch: readonly Item[]): Front<Item>[] {
  const last = batch.length === SQS.batchEntries ? batch.at(-1)?.groupId : undefined;
  return [...grouped(batch, ({ groupId }) => groupId)].map(([groupId, letters]) => {
    return { groupId, letters, shows: groupId !== last ? 'all' : letters.length === batch.length ? 'ten' : 'cut' };
  });
}

export interface Selection {
  readonly filter: Filter;
  /** The source ids of letters to leave although they match. */
  readonly except?: readonly string[] | undefined;
  /** Also the letters of other queues that share the dead-letter queue. */
  readonly anyQueue?: boolean | undefined;
  /** The groups to leave because they are closed. If that is `unknown`, any group that shows a parked letter may be. */
  readonly closed?: Closures | 'unknown' | undefined;
}

export interface Choice {
  readonly taken: readonly Diagnosed[];
  /** Those of them that go ahead of an earlier letter of this queue. */
  readonly overtaking: readonly Diagnosed[];
  /** A letter matches the filter but is another queue's. */
  readonly passesForeign: boolean;
  /**
   * The letter that nothing may pass. `newer` arrived after the start, as did all behind it. `unclaimed` matches but
   * names no queue: if it is this one's, its followers must not go first. Nor may those of an `unread` one, which
   * might match if the ledger could be asked for its cause. Of a `closed` group, nothing is taken.
   */
  readonly stop?: 'newer' | 'unclaimed' | 'unread' | 'closed';
}

export const isNewer = ({ deadLetters }: Queues, { arrivedAt }: Letter): boolean => arrivedAt >= deadLetters.asOf;

/** SQS tells its time to the second, so a letter of the start's own second may have come after the count. */
export const wasCounted = ({ deadLetters }: Queues, { arrivedAt }: Letter): boolean =>
  arrivedAt < deadLetters.asOf - 1000;

/** Gives the function that decides what to take of one group's letters. */
export function chooser(queues: Queues, selection: Selection): (letters: readonly Diagnosed[]) => Choice {
  const { closed } = selection;
  const choose = chooserByFilter(queues, selection);
  const isClosed = ({ groupId, diagnosis, sourceId }: Diagnosed): boolean | undefined =>
    closed === 'unknown'
      ? diagnosis.reason === 'group-closed'
      : closed && (closed.groupIds.has(groupId) || closed.groupOfHeld.has(sourceId));
  return (letters) => {
    const choice = choose(letters);
    const mayHaveMatches = choice.taken.length > 0 || letters.length === SQS.batchEntries;
    return mayHaveMatches && letters.some(isClosed) ? { ...choice, taken: [], overtaking: [], stop: 'closed' } : choice;
  };
}

function chooserByFilter(
  queues: Queues,
  { filter, except, anyQueue }: Selection,
): (letters: readonly Diagnosed[]) => Choice {
  const matches = matcher(filter);
  const mightMatch = matcher({ group: filter.group, id: filter.id, since: filter.since });
  return (letters) => {
    const choice = { taken: [] as Diagnosed[], overtaking: [] as Diagnosed[], passesForeign: false };
    let passedOurs = false;
    for (const letter of letters) {
      if (isNewer(queues, letter)) return { ...choice, stop: 'newer' };
      if (except?.includes(letter.sourceId)) continue;
      if (!matches(letter.groupId, letter.diagnosis)) {
        if (letter.isUnread && mightMatch(letter.groupId, letter.diagnosis)) return { ...choice, stop: 'unread' };
        passedOurs ||= letter.owner === 'ours';
      } else if (letter.owner === 'ours' || anyQueue) {
        choice.taken.push(letter);
        if (passedOurs) choice.overtaking.push(letter);
      } else if (letter.owner === 'foreign') choice.passesForeign = true;
      else return { ...choice, stop: 'unclaimed' };
    }
    return choice;
  };
}

/**
 * How many empty polls in a row mean that there is nothing more to see. One can be false, so it depends on how many
 * letters SQS counts that were not seen, and on whether those can be `hidden` behind a group's first ten.
 */
export function emptyPollsToBelieve(unseen: number, hidden: boolean): number {
  return unseen <= 0 ? 1 : hidden ? 2 : 5;
}
