// The errors within an error. Rules see only the standard links, `cause` and an `AggregateError`'s members, so that a
// `discardOn` drops no more than its author expects. The reason and the test for an outage follow the others too.

import { orElse, property, textOf } from './read.js';

const MAX_CAUSES = 10;
export const MAX_ERRORS = 50;
export const MAX_MEMBERS = 1_000;

/** Where libraries older than `cause` keep the error that they wrap. */
const WRAPPED_FIELDS = [
  ...['parent', 'original', 'originalError', 'driverError', 'meta.driverAdapterError', 'detail'],
  ...['error', 'err', 'inner', 'innerError', 'lastError', 'networkError', 'reason', 'source'],
];

/** A `parent` or a `detail` can as well be a piece of the user's data. */
const isError = (value: unknown): boolean => textOf(value, 'stack') !== '';

function chainOf(error: unknown, next: (link: unknown) => unknown, most: number): unknown[] {
  const chain = [error];
  while (chain.length < most) {
    const link = next(chain.at(-1));
    if (link === undefined || chain.includes(link)) break;
    chain.push(link);
  }
  return chain;
}

/** The error, its cause, and so on. */
export const causeChain = (error: unknown): unknown[] => chainOf(error, (link) => property(link, 'cause'), MAX_CAUSES);

/** The error that this one wraps, in `cause` or in a library's own field. */
export const wrappedBy = (error: unknown): unknown =>
  property(error, 'cause') ?? WRAPPED_FIELDS.map((path) => property(error, path)).find(isError);

/** The error, the one that it wraps, and so on. */
export const wrapChain = (error: unknown): unknown[] => chainOf(error, wrappedBy, MAX_ERRORS);

function listIn(error: unknown): unknown[] {
  const list = property(error, 'errors');
  return orElse(() => (Array.isArray(list) ? Array.from(list.slice(0, MAX_MEMBERS)) : []), []);
}

/** What an `AggregateError` holds. Other errors have a list called `errors` too, but of fields, with their values. */
export function membersOf(error: unknown): unknown[] {
  const isAggregate =
    orElse(() => error instanceof AggregateError, false) || textOf(error, 'name') === 'AggregateError';
  return isAggregate ? listIn(error) : [];
}

function search(error: unknown, chain: typeof causeChain, members: typeof membersOf): unknown[] {
  const found = new Set(chain(error));
  // A set's iterator also visits what is added on the way.
  for (const one of found) {
    for (const member of new Set(members(one))) {
      if (found.size >= MAX_ERRORS) return [...found];
      for (const link of chain(member)) found.add(link);
    }
  }
  return [...found];
}

/** The error, its causes, the members of any `AggregateError` among them, their causes, and so on. */
export const errorsIn = (error: unknown): unknown[] => search(error, causeChain, membersOf);

/** As `errorsIn`, through every link, and with the errors in any list called `errors`. */
export const linkedErrors = (error: unknown): unknown[] =>
  search(error, wrapChain, (one) => [...membersOf(one), ...listIn(one).filter(isError)]);
