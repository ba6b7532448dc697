import type { LedgerOptions, TargetOptions } from './options.js';

/** A command to print for the operator, quoted for a POSIX shell. It finds the queue as the running one was told to. */
export function commandLine(
  words: readonly string[],
  { queueUrl, stack, region, profile, endpointUrl }: TargetOptions,
): string {
  const given = Object.entries({
    '--queue-url': queueUrl,
    '--stack': stack,
    '--region': region,
    '--profile': profile,
    '--endpoint-url': endpointUrl,
  });
  const target = given.flatMap(([name, value]) => (value === undefined ? [] : [name, value]));
  return ['unjam', ...words, ...target].map(shellWord).join(' ');
}

export const shellWord = (word: string): string =>
  /^[\w@+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** `commandLine` for a command that needs the ledger too. */
export function ledgerCommand(words: readonly string[], options: LedgerOptions): string {
  const { ledgerTable } = options;
  return commandLine(ledgerTable === undefined ? words : [...words, '--ledger-table', ledgerTable], options);
}
