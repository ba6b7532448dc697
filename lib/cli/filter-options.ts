import { type Command, InvalidArgumentError } from 'commander';
import { realClock } from '../../lambda/core/clock.js';
import { CAUSE_LENGTH, type Filter, LETTER_REASONS } from '../operator/words.js';
import { filled, groupId } from './options.js';

const UNIT_MS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const TIME = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

/** Gives the command's options the fields of a `Filter`. `of` is what it selects, and `causes` what prints their causes. */
export function addFilterOptions(command: Command, of = 'a dead letter', causes = 'dlq summary'): Command {
  command
    .optionsGroup(`Filters (${of} must meet them all):`)
    .option('--cause <id>', `only this cause of "unjam ${causes}"`, once(cause))
    .option('--reason <reason>', 'only this reason, such as timed-out', once(reason))
    .option('--error <text>', 'only errors that contain this text', once(filled));
  return addWhereAndWhen(command).optionsGroup('Options:');
}

export function addWhereAndWhen(command: Command): Command {
  return command
    .option('--since <time>', 'only since then: 30m, 2h, 7d or 2027-01-31T10:00Z', once(time))
    .option('--group <id>', 'only this group; can be repeated', repeated(groupId))
    .option('--id <id>', 'only this message; can be repeated', repeated(filled));
}

/** The filter among a command's options. */
export function filterIn({ group, id, reason, error, cause, since }: Filter): Filter {
  return { group, id, reason, error, cause, since };
}

/** Left to itself, commander would keep the last value and drop the others without a word. */
function once<Value>(parse: (text: string) => Value): (text: string, earlier?: Value) => Value {
  return (text, earlier) => {
    if (earlier !== undefined) throw new InvalidArgumentError('Give this option once.');
    return parse(text);
  };
}

export function repeated(parse: (text: string) => string): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

function cause(text: string): string {
  if (text.length === CAUSE_LENGTH && /^[\da-f]+$/.test(text)) return text;
  throw new InvalidArgumentError(
    `Use the ${CAUSE_LENGTH} characters that "unjam dlq summary" or "unjam groups" prints, or --error.`,
  );
}

function reason(text: string): string {
  if (LETTER_REASONS.includes(text)) return text;
  throw new InvalidArgumentError(`Use one of ${LETTER_REASONS.join(', ')}.`);
}

function time(text: string): number {
  const [, count, unit = ''] = /^(\d{1,6})([smhd])$/.exec(text) ?? [];
  if (count) return realClock.now() - Number(count) * Number(UNIT_MS[unit]);
  const [, day] = TIME.exec(text) ?? [];
  // Date.parse takes 30 February for 2 March.
  if (day && Date.parse(text) >= 0 && new Date(day).toISOString().startsWith(day)) return Date.parse(text);
  throw new InvalidArgumentError(
    'Use an age such as 30m, 2h or 7d, a day in UTC such as 2027-01-31, or a time with its zone, such as ' +
      '2027-01-31T10:00Z or 2027-01-31T11:00+01:00.',
  );
}
