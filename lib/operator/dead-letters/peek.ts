import { SQS } from '../../../lambda/core/sqs.js';
import { totalIn } from '../../sqs/queue-state.js';
import { matcher } from '../filter.js';
import type { Diagnosis, Filter } from '../types/index.js';
import { type Diagnosed, diagnose } from './diagnosis.js';
import { Leases } from './leases.js';
import { checkSafeToLook, type Queues } from './queues.js';
import { emptyPollsToBelieve, type Front, frontsOf } from './selection.js';

export interface Looking {
  readonly filter: Filter;
  /** Those to show of one group's letters. @default those that match the filter */
  readonly pick?: ((letters: readonly Diagnosed[]) => readonly Diagnosed[]) | undefined;
  readonly max: number;
  readonly signal: AbortSignal;
  readonly onProgress: (seen: number) => void;
}

/** A dead letter that SQS showed, or one that only the ledger tells of. */
export type Sighting = Diagnosed | { readonly groupId: string; readonly diagnosis: Diagnosis };

export interface View {
  /** Each group in order. */
  readonly sightings: readonly Sighting[];
  /** Why there may be more that match: `max`, a group of more than `ten`, letters `in-flight`, or only SQS's `count`. */
  readonly partial: 'max' | 'ten' | 'in-flight' | 'count' | undefined;
}

/** The first ten of each group from SQS, and the rest from the ledger. */
export async function peek(queues: Queues, options: Looking): Promise<View> {
  checkSafeToLook(queues);
  const { filter, max } = options;
  const { fronts, partial } = await Leases.open(queues, (leases) => look(queues, leases, options));
  const groups = new Map<string, Sighting[]>([...fronts].map(([groupId, { letters }]) => [groupId, [...letters]]));

  if (partial === 'ten' || partial === 'in-flight') {
    const matches = matcher(filter);
    const listed = (await queues.ledger?.list(queues.deadLetters)) ?? [];
    for (const { groupId, cause: _, isSent: __, ...diagnosis } of listed) {
      const front = fronts.get(groupId);
      const mayBeHidden = front ? front.shows === 'ten' : queues.deadLetters.inFlight > 0;
      if (!mayBeHidden || front?.ids.includes(diagnosis.messageId) || !matches(groupId, diagnosis)) continue;
      if (!groups.has(groupId)) groups.set(groupId, []);
      groups.get(groupId)?.push({ groupId, diagnosis });
    }
  }
  // Where not all fit, a letter with its body comes before one without.
  const all = [...groups.values()].flat();
  const kept = new Set(all.toSorted((a, b) => Number('body' in b) - Number('body' in a)).slice(0, max));
  return { sightings: all.filter((sighting) => kept.has(sighting)), partial: all.length > max ? 'max' : partial };
}

/** `letters` are those picked, and `ids` are of all that were shown. */
type Seen = Front & { readonly ids: readonly string[] };

/** SQS has no way to look but to receive, so what was seen stays leased until the end. */
async function look(
  queues: Queues,
  leases: Leases,
  { filter, pick, max, signal, onProgress }: Looking,
): Promise<{ fronts: Map<string, Seen>; partial: View['partial'] }> {
  const matches = matcher(filter);
  const { inFlight } = queues.deadLetters;
  const unseen = (): number => totalIn(queues.deadLetters) - leases.size;
  const groups = filter.group && new Set(filter.group);
  const fronts = new Map<string, Seen>();
  let [found, emptyPolls, hidesMore] = [0, 0, inFlight > 0];

  while (found < max && found !== filter.id?.length && !hasSeenAll(groups, fronts)) {
    signal.throwIfAborted();
    const batch = await diagnose(queues, await leases.receive(SQS.batchEntries, { wait: true }));
    emptyPolls = batch.length === 0 ? emptyPolls + 1 : 0;
    if (emptyPolls >= emptyPollsToBelieve(unseen(), hidesMore)) break;
    onProgress(leases.size);

    for (const { groupId, letters, shows } of frontsOf(batch)) {
      const wanted = groups?.has(groupId) ?? true;
      if (wanted && shows === 'cut' && unseen() !== 0) {
        await leases.release(letters);
        continue;
      }
      hidesMore ||= shows !== 'all';
      if (!wanted) continue;
      const picked = pick?.(letters) ?? letters.filter(({ diagnosis }) => matches(groupId, diagnosis));
      fronts.set(groupId, { groupId, shows, letters: picked, ids: letters.map(({ sourceId }) => sourceId) });
      found += picked.length;
    }
  }

  if (unseen() <= 0 || found === filter.id?.length) return { fronts, partial: undefined };
  if (found >= max) return { fronts, partial: 'max' };
  if ([...fronts.values()].some(({ shows }) => shows === 'ten')) return { fronts, partial: 'ten' };
  if (hasSeenAll(groups, fronts)) return { fronts, partial: undefined };
  return { fronts, partial: inFlight > 0 ? 'in-flight' : hidesMore ? undefined : 'count' };
}

const hasSeenAll = (groups: ReadonlySet<string> | undefined, fronts: ReadonlyMap<string, Seen>): boolean =>
  groups?.size === fronts.size;
