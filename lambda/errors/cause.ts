import { isStatusAt } from './status.js';
import { QUOTED } from './text.js';

const UUID_OR_EMAIL = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\w.+-]{1,64}@[\w.-]+/gi;
/** A string, since V8 expands the Unicode classes of a literal as it loads the file, which a cold start would pay for. */
const WORD = '[\\p{L}\\p{N}]+';
const JOINED_BLANKS = /#(?:[-+.,:/_]#)+/g;
const CONTEXT = 40;

/** What stands before the name of a thing in the code or the schema, which is the same for every message. */
const BEFORE_NAME =
  /(constraint|column|relation|table|for key|into|update|delete from|reading|setting|path|fields):? \(?$/i;
/** What stands before an error's code: `(code 23505)`, `SQLSTATE 40P01`, `ORA-00001`. A "coupon code" is a value. */
const BEFORE_CODE = /(\((code|status) |, status |(error|exit|with) code:? |errno:? |sqlstate:? ?\[?|\bORA-)[\w.-]*$/i;
const BEFORE_CLASS = /(^|; caused by | \[| \| )$/;

/**
 * The cause of a failure, which is its reason with the ids, numbers and quoted values blanked. So
 * `S3Error: order a3f9 of "Ann" is 1,250.50 short (status 409)` becomes `S3Error: order # of # is # short (status 409)`.
 * An id is a UUID, an email address or any word with a digit in it. Statuses, codes and the names of classes stay.
 */
export function patternOf(reason: string): string {
  return reason
    .replace(QUOTED, (quoted, at, text) => (BEFORE_NAME.test(before(text, at)) ? quoted : '#'))
    .replace(UUID_OR_EMAIL, '#')
    .replace(new RegExp(WORD, 'gu'), (word, at, text) =>
      /\d/.test(word) && !tellsTheKind(text, word, at) ? '#' : word,
    )
    .replace(JOINED_BLANKS, '#');
}

const before = (text: string, at: number): string => text.slice(Math.max(0, at - CONTEXT), at);

function tellsTheKind(text: string, word: string, at: number): boolean {
  const isClass = /^[A-Z]/.test(word) && text[at + word.length] === ':' && BEFORE_CLASS.test(before(text, at));
  return isClass || BEFORE_CODE.test(before(text, at)) || isStatusAt(text, word, at);
}
