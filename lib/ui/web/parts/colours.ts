const COLOURS = 5;
export const OTHER_COLOUR = 'other';

/**
 * The most frequent causes each get a colour, which is the name of a class and of a variable in the style sheet. They
 * are dealt by age, so that two causes do not swap colours when one overtakes the other.
 */
export function coloursOf(causes: readonly { cause: string; first: string }[]): (cause: string) => string {
  const byAge = causes.slice(0, COLOURS).toSorted((a, b) => a.first.localeCompare(b.first));
  const colours = new Map(byAge.map(({ cause }, index) => [cause, `series-${index + 1}`]));
  return (cause) => colours.get(cause) ?? OTHER_COLOUR;
}
