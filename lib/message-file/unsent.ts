import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LineFile } from './line-file.js';

/** A file for unsent messages, under a name that is free: in the current folder, or failing that the temporary one. */
export function createUnsentFile(): LineFile {
  try {
    return createIn('.');
  } catch {
    return createIn(tmpdir());
  }
}

function createIn(folder: string): LineFile {
  for (let number = 1; ; number++) {
    try {
      return new LineFile(join(folder, `unsent-${number}.jsonl`));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}
