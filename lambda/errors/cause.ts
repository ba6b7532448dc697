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
