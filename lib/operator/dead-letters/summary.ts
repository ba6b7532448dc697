import { patternOf } from '../../../lambda/errors/index.js';
import { causeOf } from './filter.js';
import { grouped } from './grouped.js';
import type { Listed } from './ledger.js';
import type { Diagnosis } from './letter.js';

/** The dead letters that have one reason and, but for ids and numbers, one error. */
export interface Cause {
  /** For `--cause`. */
  readonly cause: string;
  readonly reason: Diagnosis['reason'];
  readonly pattern: string;
  readonly count: number;
  /** The largest first. */
  readonly groups: readonly { readonly groupId: string; readonly count: number }[];
  readonly first: string;
  readonly last: string;
  /** The latest. */
  readonly example: Pick<Diagnosis, 'messageId' | 'error'> & { readonly groupId: string };
}

/** The most frequent first. */
export function causesOf(listed: readonly Listed[]): Cause[] {
  const inOrder = listed.toSorted((a, b) => Date.parse(a.diagnosis.at) - Date.parse(b.diagnosis.at));
  const causes = [...grouped(inOrder, ({ diagnosis }) => causeOf(diagnosis))].map(([cause, letters]): Cause => {
    const [first, last] = [letters[0], letters.at(-1)] as [Listed, Listed];
    const { messageId, reason, error, at } = last.diagnosis;
    const groups = [...grouped(letters, ({ groupId }) => groupId)];
    return {
      cause,
      reason,
      pattern: patternOf(error ?? ''),
      count: letters.length,
      groups: groups.map(([groupId, { length }]) => ({ groupId, count: length })).sort(byCount),
      first: first.diagnosis.at,
      last: at,
      example: { messageId, groupId: last.groupId, error },
    };
  });
  return causes.sort(byCount);
}

const byCount = (a: { count: number }, b: { count: number }): number => b.count - a.count;
