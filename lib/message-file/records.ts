import { counted } from '../../lambda/core/text.js';
import { quoted } from '../sqs/validate.js';
import { LineError, NOT_UTF8 } from './line-error.js';

/** Room for SQS's largest message with each of its characters written as an escape. */
export const MOST_BYTES = 8 * 1024 * 1024;
/** Parsers recurse, so depth needs a bound. */
export const MOST_DEPTH = 1_000;

const bytesOf = (characters: string): Buffer => Buffer.from(characters);
const [NEWLINE, QUOTE, BACKSLASH, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = bytesOf('\n"\\{}[]');
/** What can stand between two messages. Joined files have a byte order mark in the middle. */
const FILLER = new Set(bytesOf(' \t\r\n,\ufeff'));

export const EXAMPLE = '{"groupId": "a", "body": "…"}';
const UNCLOSED = 'Look for a missing bracket or quote.';
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** The text of one object, and the line on which it begins. */
export interface FileRecord {
  readonly line: number;
  readonly text: string;
}

/** Cuts JSON Lines or a JSON array into its objects, holding no more than one of them at a time. */
export async function* records(chunks: AsyncIterable<Buffer>): AsyncGenerator<FileRecord> {
  const cutter = new Cutter();
  for await (const chunk of chunks) yield* cutter.cut(chunk);
  cutter.end();
}

/** Inside a string, the place of the next byte that can matter, or else of the chunk's last. */
function endOfPlainText(chunk: Buffer, from: number): number {
  const last = chunk.length - 1;
  for (let at = from; at < last; at++) {
    const byte = chunk[at];
    if (byte === QUOTE || byte === BACKSLASH || byte === NEWLINE || byte === 0) return at;
  }
  return last;
}

/** Follows only quotes and brackets. Whether the text between them is JSON is for the parser to say. */
class Cutter {
  #line = 1;
  #listLine: number | undefined;
  #recordLine = 1;
  #depth = 0;
  #inString = false;
  #escaped = false;
  #pieces: Buffer[] = [];
  #bytes = 0;

  *cut(chunk: Buffer): Generator<FileRecord> {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      if (this.#inString && !this.#escaped) at = endOfPlainText(chunk, at);
      const byte = chunk[at] as number;
      if (byte === 0) throw new LineError(this.#line, NOT_UTF8);
      if (this.#depth === 0) {
        start = at;
        this.#between(byte, chunk, at);
      } else if (this.#closesRecord(byte)) {
        this.#keep(chunk.subarray(start, at + 1));
        yield { line: this.#recordLine, text: this.#takeText() };
      }
      if (byte === NEWLINE) this.#line++;
    }
    if (this.#depth > 0) this.#keep(chunk.subarray(start));
  }

  end(): void {
    if (this.#depth > 0) throw new LineError(this.#recordLine, `The message that begins here never ends. ${UNCLOSED}`);
    if (this.#listLine) {
      throw new LineError(this.#listLine, 'The array that begins here has no closing "]". Is the file cut short?');
    }
  }

  #between(byte: number, chunk: Buffer, at: number): void {
    if (byte === OPEN_OBJECT) {
      this.#depth = 1;
      this.#recordLine = this.#line;
    } else if (byte === (this.#listLine ? CLOSE_LIST : OPEN_LIST)) {
      this.#listLine = this.#listLine ? undefined : this.#line;
    } else if (!FILLER.has(byte)) {
      const [found = ''] = chunk.toString('utf8', at, at + 40).split(/[\r\n]/);
      if (found.startsWith('\ufffd')) throw new LineError(this.#line, NOT_UTF8);
      throw new LineError(this.#line, `Found ${quoted(found)} in place of a message such as ${EXAMPLE}.`);
    }
  }

  #closesRecord(byte: number): boolean {
    if (this.#inString) {
      if (byte === NEWLINE) {
        throw new LineError(this.#line, 'A quote is not closed. In a string, write " as \\" and a line break as \\n.');
      }
      this.#inString = this.#escaped || byte !== QUOTE;
      this.#escaped = !this.#escaped && byte === BACKSLASH;
    } else if (byte === QUOTE) {
      this.#inString = true;
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
      this.#depth--;
    } else if ((byte === OPEN_OBJECT || byte === OPEN_LIST) && ++this.#depth > MOST_DEPTH) {
      const problem = `The message that begins here is more than ${counted(MOST_DEPTH, 'level')} deep.`;
      throw new LineError(this.#recordLine, `${problem} Give such a body as a string.`);
    }
    return this.#depth === 0;
  }

  #keep(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#bytes += piece.length;
    if (this.#bytes <= MOST_BYTES) return;
    const problem = 'The message that begins here runs on for more than 8 MiB, and SQS allows 1 MiB.';
    throw new LineError(this.#recordLine, `${problem} ${UNCLOSED}`);
  }

  #takeText(): string {
    this.#bytes = 0;
    try {
      return utf8.decode(Buffer.concat(this.#pieces.splice(0)));
    } catch {
      throw new LineError(this.#recordLine, NOT_UTF8);
    }
  }
}
