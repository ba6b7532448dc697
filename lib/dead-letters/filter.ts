import { createHash } from 'node:crypto';

/** Selects the dead letters that meet every condition given. */
export interface Filter {
  /** Any of these groups. */
  readonly group?: readonly string[] | undefined;
  /** Any of these message ids. */
  readonly id?: readonly string[] | undefined;
  readonly reason?: string | undefined;
  /** Part of the error, or of its pattern, in either case. */
  readonly error?: string | undefined;
  /** What `causeOf` gives. */
  readonly cause?: string | undefined;
  /** Epoch milliseconds. */
  readonly since?: number | undefined;
}

/** What a filter looks at: a dead letter's diagnosis, or the `deadLetter` of a drained line, which may lack anything. */
export interface Facts {
  readonly messageId?: string | undefined;
  readonly reason?: string | undefined;
  readonly error?: string | null | undefined;
  readonly at?: string | undefined;
}

export const FILTER_NAMES = ['group', 'id', 'reason', 'error', 'cause', 'since'] as const;
export const CAUSE_LENGTH = 8;

export const isFiltering = (filter: Filter): boolean => FILTER_NAMES.some((name) => filter[name] !== undefined);

export function matcher(filter: Filter): (groupId: string, facts?: Facts) => boolean {
  const groups = filter.group && new Set(filter.group);
  const ids = filter.id && new Set(filter.id);
  const text = filter.error?.toLowerCase();
  return (groupId, facts = {}) => {
    const error = facts.error ?? '';
    return (
      (!groups || groups.has(groupId)) &&
      (!ids || ids.has(facts.messageId ?? '')) &&
      (filter.reason === undefined || facts.reason === filter.reason) &&
      (filter.since === undefined || Date.parse(facts.at ?? '') >= filter.since) &&
      (text === undefined || error.toLowerCase().includes(text) || patternOf(error).toLowerCase().includes(text)) &&
      (filter.cause === undefined || causeOf(facts) === filter.cause)
    );
  };
}

/** A short name for a reason and an error's pattern. Unlike their text, it is exact and needs no quoting in a shell. */
export function causeOf({ reason, error }: Facts): string {
  const hash = createHash('sha256').update(`${reason} ${patternOf(error ?? '')}`);
  return hash.digest('hex').slice(0, CAUSE_LENGTH);
}

const ERROR_NAME = /^\w+:/;
const UUID_OR_EMAIL = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\w.+-]{1,64}@[\w.-]+/gi;
const WORD = /[\p{L}\p{N}]+/gu;
const JOINED_BLANKS = /#(?:[-+.,:/_]#)+/g;

/**
 * An error with its ids and numbers blanked: `S3Error: order a3f9 of ann@example.com is 1,250.50 short` becomes
 * `S3Error: order # of # is # short`. An id is a UUID, an email address or any word with a digit in it.
 */
export function patternOf(error: string): string {
  const [name = ''] = ERROR_NAME.exec(error) ?? [];
  const message = error.slice(name.length).replace(UUID_OR_EMAIL, '#');
  return name + message.replace(WORD, (word) => (/\d/.test(word) ? '#' : word)).replace(JOINED_BLANKS, '#');
}
