import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LineFile } from './line-file.js';

/** Ends the name of a file while it is written. A kill can leave such a file, and `send` refuses it. */
export const PARTIAL = '.partial';

/** The name that a draft takes when it is complete. */
export const finalName = (draft: LineFile): string => draft.path.slice(0, -PARTIAL.length);

/** Begins `STEM-1.jsonl`, or the next free number: in the folder, or failing that in the temporary one. */
export function createDraft(stem: string, folder = '.'): LineFile {
  try {
    return createIn(folder, stem);
  } catch {
    return createIn(tmpdir(), stem);
  }
}

/** The draft's name reserves the number, so two commands in one folder never choose the same. */
function createIn(folder: string, stem: string): LineFile {
  for (let number = 1; ; number++) {
    try {
      const draft = new LineFile(join(folder, `${stem}-${number}.jsonl${PARTIAL}`));
      if (!existsSync(finalName(draft))) return draft;
      draft.close();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}
