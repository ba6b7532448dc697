import { closeSync, fsyncSync, ftruncateSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const CHUNK_BYTES = 64 * 1024;

/** A new file that grows by whole lines. Only its owner can read it, since it holds message bodies. */
export class LineFile {
  readonly #descriptor: number;
  #pending = '';
  #bytes = 0;

  /** Throws EEXIST rather than overwrite. */
  constructor(readonly path: string) {
    this.#descriptor = openSync(path, 'ax+', 0o600);
  }

  add(line: string): void {
    this.#pending += `${line}\n`;
    if (this.#pending.length >= CHUNK_BYTES) this.#flush();
  }

  /** Returns when the lines would survive a power cut. */
  commit(): void {
    this.#flush();
    fsyncSync(this.#descriptor);
  }

  /** Makes the file's name as durable as its lines. Windows cannot open a folder, and does not need to. */
  commitName(): void {
    if (process.platform === 'win32') return;
    const folder = openSync(dirname(this.path), 'r');
    fsyncSync(folder);
    closeSync(folder);
  }

  async *chunks(): AsyncGenerator<Buffer> {
    this.#flush();
    for (let position = 0; position < this.#bytes; position += CHUNK_BYTES) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      yield chunk.subarray(0, readSync(this.#descriptor, chunk, 0, CHUNK_BYTES, position));
    }
  }

  /** Leaves no empty file behind. */
  close(): void {
    closeSync(this.#descriptor);
    if (this.#bytes === 0) rmSync(this.path, { force: true });
  }

  #flush(): void {
    const bytes = Buffer.from(this.#pending);
    this.#pending = '';
    try {
      writeFileSync(this.#descriptor, bytes);
    } catch (error) {
      // A full disk leaves half a line, for which `send` would refuse the whole file.
      ftruncateSync(this.#descriptor, this.#bytes);
      throw error;
    }
    this.#bytes += bytes.length;
  }
}
