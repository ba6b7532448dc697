import { createInterface } from 'node:readline';
import { printable, safeJson } from '../../lambda/core/text.js';

const REDRAW_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

const { stdin, stdout, stderr } = process;
let drawnAt: number | undefined;

/** A command's result, on standard output: as JSON, or as lines in which nothing can act on the terminal. */
export function report({ json }: { readonly json?: boolean }, result: object, lines: readonly string[]): void {
  clearProgress();
  // A reader such as `head` may leave early.
  stdout.once('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  stdout.write(json ? `${safeJson(result)}\n` : asText(lines));
}

/** Whatever is not the result goes to standard error. */
export function note(...lines: string[]): void {
  clearProgress();
  stderr.write(asText(lines));
}

/** One line that redraws itself, on a terminal only. `text` is not called more often than the eye can follow. */
export function progress(text: () => string): void {
  if (!stderr.isTTY || Date.now() - (drawnAt ?? 0) < REDRAW_MS) return;
  drawnAt = Date.now();
  stderr.write(CLEAR_LINE + printable(text()).slice(0, (stderr.columns || 80) - 1));
}

export async function confirm(question: string): Promise<boolean> {
  if (!stdin.isTTY)
    throw new Error('There is no terminal on which to confirm. Pass --yes, or --dry-run to look first.');
  stderr.write(`${printable(question)} [y/N] `);
  const answers = createInterface({ input: stdin });
  const { value = '' } = await answers[Symbol.asyncIterator]().next();
  answers.close();
  return /^y(es)?$/i.test(value.trim());
}

function clearProgress(): void {
  if (drawnAt !== undefined) stderr.write(CLEAR_LINE);
  drawnAt = undefined;
}

const asText = (lines: readonly string[]): string => lines.map((line) => `${printable(line)}\n`).join('');
