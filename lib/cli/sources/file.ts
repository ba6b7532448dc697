import { createReadStream, statSync } from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import { setFlagsFromString } from 'node:v8';
import { counted } from '../../../lambda/core/text.js';
import { createDraft, finalName, PARTIAL } from '../../message-file/draft.js';
import { type FileMessage, messageLine } from '../../message-file/format.js';
import { LineError } from '../../message-file/line-error.js';
import type { LineFile } from '../../message-file/line-file.js';
import { readMessages } from '../../message-file/read.js';
import { UnsentFile } from '../../message-file/unsent.js';
import { explain } from '../../operator/words.js';
import type { SendError } from '../../producer/send-error.js';
import { commandLine } from '../command-line.js';
import type { TargetOptions } from '../options.js';
import { note } from '../output.js';
import { checkAndCopy, type Destination, type Selection } from './check.js';
import type { Remains, Rest, Source } from './source.js';

export interface FileOptions extends TargetOptions, Selection {}

interface Prepared {
  readonly unsent: UnsentFile;
  readonly origin: string;
  readonly rest: Rest | undefined;
}

const NO_ROOM = /^(ENOSPC|EFBIG|EDQUOT)$/;

/** The messages of a file, or of standard input for `-`, once all of them have been checked. */
export async function fileSource(
  file: string,
  destination: Destination,
  options: FileOptions,
  signal: AbortSignal,
): Promise<Source> {
  if (file !== '-' && statSync(file).isDirectory()) throw new Error(`${file} is a folder. Name a file of messages.`);
  if (file.endsWith(`.jsonl${PARTIAL}`)) {
    throw new Error(`${file} was cut short while it was written. Delete it, and send the file that it was made from.`);
  }
  // Left alone, V8 lets a long send's garbage grow to several times what is live before it collects any.
  setFlagsFromString('--heap-growing-percent=50');
  const { unsent, origin, rest } = await prepare(file, destination, options, signal).catch((error) => {
    throw new Error(`${signal.aborted ? explain(signal.reason) : problemIn(file, error)}\nNothing was sent.`);
  });

  const resume = `To send them: ${commandLine(['send', unsent.path], options)}`;
  // A second Ctrl-C ends the process at once.
  const onExit = (): void => note(`The unsent messages are in ${unsent.path}. ${resume}`);
  process.once('exit', onExit);

  async function ended(error?: SendError): Promise<Remains> {
    const left = unsent.count - (error?.sent ?? unsent.count);
    const lines = error && left > 0 ? await tidy(error) : void unsent.remove();
    process.off('exit', onExit);
    if (left === 0) return { advice: [] };
    return {
      where: (index) => `line ${lines?.get(index) ?? index + 2} of ${unsent.path}`,
      unsentFile: unsent.path,
      advice: [`Left ${counted(left, 'unsent message')} in ${unsent.path}. ${resume}`],
    };
  }

  /** Without room for a second copy the file stays as it is, which is just as good to resume from. */
  function tidy({ sent, failed }: SendError): Promise<Map<number, number> | undefined> {
    // If nothing can have arrived, sending the original again is harmless.
    const untouched = !unsent.resumes && sent === 0 && !failed.some(({ inDoubt }) => inDoubt);
    return unsent.dropSent(untouched ? '' : origin, new Set(failed.map(({ index }) => index))).catch(() => undefined);
  }

  return {
    messages: unsent,
    count: unsent.count,
    rest,
    // Every message that needs an id has one by now.
    contentBasedDeduplication: true,
    onSent: (index) => unsent.markSent(index),
    ended,
  };
}

/** Writes the unsent file and, for what the filters leave, the rest file. If it throws, neither exists. */
async function prepare(
  file: string,
  destination: Destination,
  options: FileOptions,
  signal: AbortSignal,
): Promise<Prepared> {
  const unsent = new UnsentFile(file);
  let rest: LineFile | undefined;
  let count = 0;
  const leave = (message: FileMessage): void => {
    rest ??= createDraft('rest');
    rest.add(messageLine(message, message));
    count++;
  };
  try {
    const input: Readable = file === '-' ? process.stdin : createReadStream(file);
    const digest = await checkAndCopy(readMessages(addAbortSignal(signal, input)), destination, options, unsent, leave);
    if (rest && unsent.count === 0) throw new Error(`The filters select none of the ${counted(count, 'message')}.`);
    const earlier = !unsent.resumes && unsent.findOther(digest);
    if (earlier) {
      throw new Error(
        `An earlier send of these messages has not finished. To finish it: ${commandLine(['send', earlier], options)}\n` +
          `To send them all again, delete ${earlier}.`,
      );
    }
    const origin = unsent.resumes || digest;
    rest?.commitAs(finalName(rest));
    unsent.complete(origin);
    return { unsent, origin, rest: rest && { count, file: rest.path } };
  } catch (error) {
    rest?.remove();
    unsent.remove();
    throw error;
  }
}

function problemIn(file: string, error: NodeJS.ErrnoException): string {
  if (error instanceof LineError)
    return `${file === '-' ? 'standard input' : file}, line ${error.line}: ${error.message}`;
  const advice = ' "send" keeps a copy of its input in the current folder, so run it in one that has room.';
  return explain(error) + (NO_ROOM.test(error.code ?? '') ? advice : '');
}
