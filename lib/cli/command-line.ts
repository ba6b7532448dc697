import { type CommandFor, commandsFor, targetWords } from '../operator/words.js';
import type { LedgerOptions } from './options.js';

/** Commands to print for the operator. They find the queue as the running one was told to. */
export const commandsLike = (options: LedgerOptions): CommandFor => commandsFor(targetWords(options));

export function commandLine([command = '', ...words]: readonly string[], options: LedgerOptions): string {
  return commandsLike(options)(command, words);
}
