// An error's message, without the data that a library has pasted into it.

import { textOf } from './read.js';

/** Where a thrown object says what went wrong. The later ones are usual in an API's reply that was thrown as it came. */
const MESSAGE_FIELDS = ['message', 'errorMessage', 'originalMessage', 'error.message', 'error', 'reason', 'statusText'];

/** A long message is read at both ends, since a library puts its own words before or after the query. */
const READ_AT_EACH_END = 1_000;

/** Each pattern finds pasted data, which is usually from the message's body. Beside it is what takes its place. */
const PASTED: readonly (readonly [RegExp, string])[] = [
  // V8: Unexpected token 'x', "xyz" is not valid JSON
  [/^(?:Unexpected token '.{1,2}', )?(?:\.\.\.)?".*"(?:\.\.\.)? is not valid JSON/s, 'not valid JSON'],
  // MySQL: Duplicate entry 'ann' for key 'users.email'
  [/Duplicate entry '.*' for key/s, 'Duplicate entry for key'],
  // MongoDB: E11000 … index: email_1 dup key: { email: "ann" }
  [/ dup key: \{.*/s, ''],
  // Drizzle: Failed query: insert into "users" ("email") values ($1)⏎params: ann
  [/Failed query:( (?:insert into|update|delete from) \S+)?.*/s, 'Failed query$1'],
  // Knex: insert into `users` (`email`) values ('ann') - the driver's message
  [/(^|: )(?:select (?=\d|.* from )|(insert into \S+ |update \S+ (?=set )|delete from \S+ )).*(?<= )- /s, '$1$2'],
  // Prisma: Invalid `prisma.users.create()` invocation:⏎⏎the arguments or the source⏎its own message
  [/\n?Invalid `([^`]+)` invocation.*?\n(?=[A-Z])/s, '$1: '],
  // graphql-request: its own message: {"response":…,"request":{"variables":…}}
  [/: \{"response":.*/s, ''],
];

export function messageOf(error: unknown): string {
  const whole =
    Object(error) === error ? MESSAGE_FIELDS.map((path) => textOf(error, path)).find(Boolean) : String(error);
  if (!whole) return '';
  const isLong = whole.length > 2 * READ_AT_EACH_END;
  const text = isLong ? `${whole.slice(0, READ_AT_EACH_END)}…${whole.slice(-READ_AT_EACH_END)}` : whole;
  return PASTED.reduce((rest, [pasted, instead]) => rest.replace(pasted, instead), text);
}

/** Text in quotes of any kind. The apostrophe of "can't" neither opens nor closes any. */
export const QUOTED =
  /"(?:\\.|[^"\\]){0,2000}"|(?<!\w)'.{0,2000}?'(?!\w)|`[^`]{0,2000}`|\u201c[^\u201d]{0,2000}\u201d/gs;
