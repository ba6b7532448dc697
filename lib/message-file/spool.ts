import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { WireMessage } from '../producer/message.js';
import { LineFile } from './line-file.js';
import { parseMessage } from './parse.js';
import { records } from './records.js';

export interface FileMessage extends WireMessage {
  /** Where it begins in the user's file. */
  readonly line: number;
}

/**
 * A checked copy of the input, on disk. It lets a pipe be checked to its end before anything is sent, and what is
 * sent is what was checked, even if the file is edited meanwhile.
 */
export class Spool implements AsyncIterable<FileMessage> {
  count = 0;
  readonly #file = new LineFile(join(tmpdir(), `unjam-${randomUUID()}`));

  constructor() {
    // Without a name the copy lasts as long as the process, however that ends.
    rmSync(this.#file.path);
  }

  /** Throws a `LineError` at the first mistake. */
  async fill(input: AsyncIterable<Buffer>, onMessage: (message: FileMessage) => void): Promise<void> {
    for await (const record of records(input)) {
      const message = { line: record.line, ...parseMessage(record) };
      this.#file.add(JSON.stringify(message));
      this.count++;
      onMessage(message);
    }
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<FileMessage> {
    for await (const { text } of records(this.#file.chunks())) {
      const message = JSON.parse(text);
      // JSON holds a Buffer as `{ type, data }`, which Buffer.from understands.
      for (const attribute of Object.values<{ BinaryValue?: Buffer }>(message.attributes ?? {})) {
        attribute.BinaryValue &&= Buffer.from(attribute.BinaryValue);
      }
      yield message;
    }
  }
}
