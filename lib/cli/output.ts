import { createInterface } from 'node:readline';
import { printable, safeJson } from '../../lambda/core/text.js';
import { explain } from '../operator/words.js';

const REDRAW_MS = 100;
const CLEAR_LINE = '\r\x1b[K';
const CLEAR_SCREEN = '\x1b[H\x1b[J';

const { stdin, stdout, stderr } = process;
let drawnAt: number | undefined;

interface Format {
  readonly json?: boolean;
}

/** A command's result, on standard output: as JSON, or as lines in which nothing can act on the terminal. */
export function report(format: Format, result: object, lines: readonly string[]): void {
  print(format, result, lines, () => {
    process.exitCode ||= 1;
  });
}

/** The result of a change. Failing to print it is no failure: a script would make the change a second time. */
export function reportDone(format: Format, result: object, lines: readonly string[]): void {
  print(format, result, lines, () => note(...lines));
}

function print({ json }: Format, result: object, lines: readonly string[], onFailure: () => void): void {
  clearProgress();
  stdout.once('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may leave early.
    if (error.code === 'EPIPE') return;
    note(explain(Object.assign(error, { path: 'standard output' })));
    onFailure();
  });
  stdout.write(json ? `${safeJson(result)}\n` : asText(lines));
}

/** A result that replaces the last one on a terminal, and follows it elsewhere. The caller sees to a closed output. */
export function redraw({ json }: Format, result: object, lines: readonly string[]): void {
  if (json) stdout.write(`${safeJson(result)}\n`);
  else if (!stdout.isTTY) stdout.write(asText([...lines, '']));
  // More lines than the window has would push the first ones out of it.
  else stdout.write(CLEAR_SCREEN + asText(lines.slice(0, (stdout.rows || 24) - 1)));
}

/** Whatever is not the result goes to standard error. */
export function note(...lines: string[]): void {
  clearProgress();
  // On a full disk or a closed terminal there is nobody to tell, and the command must still finish.
  if (stderr.listenerCount('error') === 0) stderr.on('error', () => {});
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
  return /^y(es)?$/i.test(await ask(`${question} [y/N] `, stdin));
}

export async function ask(question: string, keyboard: NodeJS.ReadableStream): Promise<string> {
  clearProgress();
  stderr.write(printable(question));
  const answers = createInterface({ input: keyboard });
  const { value = '' } = await answers[Symbol.asyncIterator]().next();
  answers.close();
  return value.trim();
}

function clearProgress(): void {
  if (drawnAt !== undefined) stderr.write(CLEAR_LINE);
  drawnAt = undefined;
}

const asText = (lines: readonly string[]): string => lines.map((line) => `${printable(line)}\n`).join('');
