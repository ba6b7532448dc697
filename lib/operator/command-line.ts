import { FILTER_NAMES } from './filter.js';
import type { ConnectOptions, GroupFilter, Request } from './types/index.js';

/** Gives an `unjam` command for one queue, quoted for a POSIX shell. `names` are its arguments, such as groups. */
export type CommandFor = (command: string, options?: readonly string[], names?: readonly string[]) => string;

type Naming = Pick<ConnectOptions, 'ledgerTable' | 'queueUrl' | 'stack' | 'region' | 'profile' | 'endpointUrl'>;

const shellWord = (word: string): string => (/^[\w@+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** `{ rate: 5, wait: true, max: undefined }` gives `--rate 5 --wait`. */
function optionWords(values: Readonly<Record<string, string | number | boolean | undefined>>): string[] {
  return Object.entries(values).flatMap(([name, value]) => {
    if (value === undefined || value === false) return [];
    const option = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    return value === true ? [option] : [option, String(value)];
  });
}

/** The options by which a command finds the queue. */
export function targetWords({ ledgerTable, queueUrl, stack, region, profile, endpointUrl }: Naming): string[] {
  return optionWords({ ledgerTable, queueUrl, stack, region, profile, endpointUrl });
}

export function commandsFor(target: readonly string[]): CommandFor {
  return (command, options = [], names = []) => {
    // A name that would pass for an option goes last, after `--`.
    const words = names.some((name) => name.startsWith('-'))
      ? [...options, ...target, '--', ...names]
      : [...names, ...options, ...target];
    return ['unjam', command, ...words.map(shellWord)].join(' ');
  };
}

/** The words that give this filter again, later too: `--since 2h` comes back as a time. */
export function filterWords(filter: GroupFilter): string[] {
  const texts = { ...filter, since: filter.since === undefined ? undefined : new Date(filter.since).toISOString() };
  const names = [...FILTER_NAMES, 'state'] as const;
  return names.flatMap((name) => [texts[name] ?? []].flat().flatMap((text) => [`--${name}`, text]));
}

/** The command that does what the request asks. */
export function commandOf(request: Request, command: CommandFor): string {
  const { action } = request;
  const filter = 'filter' in request ? filterWords(request.filter ?? {}) : [];
  const given: Partial<Record<string, unknown>> = { ...request };
  const plain = ['mapping', 'max', 'rate', 'wait', 'force', 'resend', 'anyQueue', 'note'].map((name) => [
    name,
    given[name],
  ]);
  const body = given.body === undefined ? undefined : 'mended.json';
  const options = [...filter, ...optionWords({ body, ...Object.fromEntries(plain) })];
  switch (action) {
    case 'retry':
    case 'skip':
      return command(`groups ${action}`, request.groups ? options : ['--all', ...options], request.groups);
    case 'drain':
      return command('dlq drain', options, [request.file]);
    case 'redrive':
    case 'delete':
      return command(`dlq ${action}`, options);
    case 'dismiss-outage':
      return command('outage dismiss', options);
    default:
      return command(action, options);
  }
}
