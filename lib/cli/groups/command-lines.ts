import { ledgerCommand, shellWord } from '../command-line.js';
import type { LedgerOptions } from '../options.js';

/** A `groups` command for one group. An id that would pass for an option goes last, after `--`. */
export function groupCommand(action: string, groupId: string, options: LedgerOptions, ...rest: string[]): string {
  return groupId.startsWith('-')
    ? `${ledgerCommand(['groups', action, ...rest], options)} -- ${shellWord(groupId)}`
    : ledgerCommand(['groups', action, groupId, ...rest], options);
}
