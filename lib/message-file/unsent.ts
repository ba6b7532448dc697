import { closeSync, lstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { safeJson } from '../../lambda/core/text.js';
import { orElse } from '../../lambda/errors/index.js';
import { createDraft, finalName } from './draft.js';
import { type FileMessage, fieldsOf, fromFields, messageLine } from './format.js';
import type { LineFile } from './line-file.js';
import { records } from './records.js';

const STEM = 'unsent';
const NAME = /^unsent-\d+\.jsonl$/;
const HEADER = /"unsentOf":\s*"(\w*)"/;
const HEADER_BYTES = 100;
const LINE_START = '{"sent":';

const header = (origin: string): string => JSON.stringify({ unsentOf: origin }).padEnd(HEADER_BYTES);

/**
 * The checked copy of the input from which `send` works, and at every moment a file that `send` accepts:
 *
 *     {"unsentOf":"9f86d0…"}
 *     {"sent":1,"groupId":"a","body":"first","deduplicationId":"6f1c…","queue":"orders.fifo"}
 *     {"sent":0,"groupId":"a","body":"second","deduplicationId":"02be…","queue":"orders.fifo"}
 *
 * When SQS accepts a message, its 0 becomes a 1. That is one byte, so a kill cannot leave half of it. A message that
 * was accepted just before a kill still has its 0 and is sent again, and SQS drops it for its deduplication id.
 * `unsentOf` is the origin: a digest of the first input, by which a second send of that input is noticed. It is empty
 * while nothing can have arrived, since a second send is then harmless.
 */
export class UnsentFile implements AsyncIterable<FileMessage> {
  /** The origin, if the input is itself an unsent file. This one then takes its place. */
  readonly resumes: string | undefined;
  readonly #finalPath: string;
  #file: LineFile;
  /** For each message: the byte at which it begins here, and its line in the input. */
  readonly #positions: number[] = [];
  readonly #inputLines: number[] = [];

  constructor(input: string) {
    const origin = originOf(input);
    this.#file = createDraft(STEM, origin === undefined ? '.' : dirname(input));
    this.resumes = dirname(this.#file.path) === join(dirname(input)) ? origin : undefined;
    this.#finalPath = this.resumes === undefined ? finalName(this.#file) : input;
    this.#file.add(header(''));
  }

  get path(): string {
    return this.#file.path;
  }

  get count(): number {
    return this.#positions.length;
  }

  add(message: FileMessage): void {
    this.#positions.push(this.#file.add(safeJson({ sent: 0, ...fieldsOf(message, message) })));
    this.#inputLines.push(message.line);
  }

  /** Another unsent file of this origin in the same folder. */
  findOther(origin: string): string | undefined {
    const folder = dirname(this.path);
    const paths = orElse(() => readdirSync(folder), []).map((name) => join(folder, name));
    return paths.find((path) => originOf(path) === origin);
  }

  /** Call when every message has been added. */
  complete(origin: string): void {
    this.#file.overwrite(0, header(origin));
    this.#file.commitAs(this.#finalPath);
  }

  markSent(index: number): void {
    this.#file.overwrite((this.#positions[index] as number) + LINE_START.length, '1');
  }

  /** Call last. Leaves only the unsent messages, in a form easy to mend, and returns the lines of those at `indexes`. */
  async dropSent(origin: string, indexes: ReadonlySet<number>): Promise<Map<number, number>> {
    const lines = new Map<number, number>();
    const draft = createDraft(STEM, dirname(this.path));
    try {
      draft.add(header(origin));
      let [index, line] = [0, 1];
      for await (const message of this) {
        if (!message.sent) {
          draft.add(messageLine(message, message));
          line++;
          if (indexes.has(index)) lines.set(index, line);
        }
        index++;
      }
      draft.commitAs(this.path);
    } catch (error) {
      draft.remove();
      throw error;
    }
    return lines;
  }

  remove(): void {
    this.#file.remove();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<FileMessage & { readonly sent?: 0 | 1 }> {
    for await (const { text, line } of records(this.#file.chunks())) {
      // The header is line 1.
      if (line > 1) yield fromFields(JSON.parse(text), this.#inputLines[line - 2] as number);
    }
  }
}

/** `undefined` for any file but an unsent one. A copy under another name is the user's own, and is never changed. */
function originOf(path: string): string | undefined {
  if (!NAME.test(basename(path))) return undefined;
  return orElse(() => {
    if (!lstatSync(path).isFile()) return undefined;
    const start = Buffer.alloc(HEADER_BYTES);
    const descriptor = openSync(path, 'r');
    readSync(descriptor, start);
    closeSync(descriptor);
    return HEADER.exec(start.toString())?.[1];
  }, undefined);
}
