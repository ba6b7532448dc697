import { hash } from 'node:crypto';
import type { FileMessage } from './format.js';

/** Among 20 million different keys about one pair shares a fingerprint, so 100 matches include a true repeat. */
const MOST_SUSPECTS = 100;

export interface Repeat {
  readonly line: number;
  readonly earlierLine: number;
}

export const hashOf = (key: string): Buffer => hash('sha256', key, 'buffer');
export const fingerprintOf = (digest: Buffer): number => digest.readUIntBE(0, 6);

/** Finds two messages with one key. It keeps a number for each, and reads them again only if two numbers match. */
export class Repeats {
  #fingerprints = new Float64Array(1024);
  #count = 0;

  constructor(private readonly keyOf: (message: FileMessage) => string | undefined) {}

  add(message: FileMessage): void {
    const key = this.keyOf(message);
    if (key === undefined) return;
    if (this.#count === this.#fingerprints.length) {
      const larger = new Float64Array(2 * this.#count);
      larger.set(this.#fingerprints);
      this.#fingerprints = larger;
    }
    this.#fingerprints[this.#count++] = fingerprintOf(hashOf(key));
  }

  /** `messages` are those that were added. */
  async findIn(messages: AsyncIterable<FileMessage>): Promise<Repeat | undefined> {
    const suspects = this.#suspects();
    if (suspects.size === 0) return undefined;
    const lines = new Map<string, number>();
    for await (const message of messages) {
      const key = this.keyOf(message);
      const digest = key === undefined ? undefined : hashOf(key);
      if (!digest || !suspects.has(fingerprintOf(digest))) continue;
      const earlierLine = lines.get(digest.toString('hex'));
      if (earlierLine) return { line: message.line, earlierLine };
      lines.set(digest.toString('hex'), message.line);
    }
    return undefined;
  }

  #suspects(): Set<number> {
    const suspects = new Set<number>();
    let previous: number | undefined;
    for (const fingerprint of this.#fingerprints.subarray(0, this.#count).sort()) {
      if (fingerprint === previous && suspects.add(fingerprint).size === MOST_SUSPECTS) break;
      previous = fingerprint;
    }
    return suspects;
  }
}
