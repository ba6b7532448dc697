/** A mistake in a file of messages. */
export class LineError extends Error {
  constructor(
    readonly line: number,
    problem: string,
  ) {
    super(problem);
  }
}

export const NOT_UTF8 = 'This is not UTF-8 text. Save the file as UTF-8.';

export const lineBreaksIn = (text: string): number => text.match(/\n/g)?.length ?? 0;
