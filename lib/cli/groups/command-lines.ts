import { commandLine, shellWord } from '../command-line.js';
import type { LedgerOptions } from '../options.js';

/** `commandLine` for a command that needs the ledger too. */
export function ledgerCommand(words: readonly string[], options: LedgerOptions): string {
  const { ledgerTable } = options;
  return commandLine(ledgerTable === undefined ? words : [...words, '--ledger-table', ledgerTable], options);
}

/** A `groups` command for one group. An id that would pass for an option goes last, after `--`. */
export function groupCommand(action: string, groupId: string, options: LedgerOptions, ...rest: string[]): string {
  return groupId.startsWith('-')
    ? `${ledgerCommand(['groups', action, ...rest], options)} -- ${shellWord(groupId)}`
    : ledgerCommand(['groups', action, groupId, ...rest], options);
}
