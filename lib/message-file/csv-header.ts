import { quoted } from '../sqs/validate.js';
import { LineError } from './line-error.js';
import { EXAMPLE } from './records.js';

type Field = 'groupId' | 'body' | 'deduplicationId';
type Column = { readonly field: Field } | { readonly field: 'attribute'; readonly name: string };

export interface Header {
  /** A column with no name is `undefined`. */
  readonly columns: readonly (Column | undefined)[];
  isRepeatedIn(cells: readonly string[]): boolean;
}

/** Matched without case, spaces, "_" and "-", so that `Group ID` and `message_group_id` are both the group. */
const NAMES: readonly [Field, RegExp][] = [
  ['groupId', /^(message)?group(id)?$/i],
  ['body', /^(message)?body$/i],
  ['deduplicationId', /^(message)?deduplicationid$/i],
];
const ATTRIBUTE = /^attributes\.(.+)$/i;

const ALLOWED = 'The columns are groupId, body and, if needed, deduplicationId and attributes.NAME.';

/** The first row of a CSV file. An unknown column is a mistake, since leaving it out could lose data. */
export function readHeader(cells: readonly string[], line: number, firstLine: string): Header {
  const fail = (problem: string): never => {
    throw new LineError(line, problem);
  };
  const names = cells.map((cell) => cell.trim());
  const columns = names.map(columnNamed);
  if (!columns.some(Boolean)) {
    fail(`Found ${quoted(firstLine)} in place of a message such as ${EXAMPLE}, or a CSV header such as groupId,body.`);
  }

  const seen = new Set<string>();
  for (const [place, name] of names.entries()) {
    if (name === '') continue;
    const column =
      columns[place] ?? fail(`The CSV header has the column ${quoted(name)}. Rename or remove it. ${ALLOWED}`);
    const key = 'name' in column ? `attributes.${column.name}` : column.field;
    if (seen.has(key)) fail(`The CSV header has two columns for ${quoted(key)}. Keep one.`);
    seen.add(key);
  }
  for (const field of ['groupId', 'body']) if (!seen.has(field)) fail(`The CSV header has no ${field}. ${ALLOWED}`);

  return { columns, isRepeatedIn: (row) => names.every((name, place) => name === (row[place] ?? '').trim()) };
}

function columnNamed(name: string): Column | undefined {
  const attribute = ATTRIBUTE.exec(name)?.[1];
  if (attribute) return { field: 'attribute', name: attribute };
  const field = NAMES.find(([, pattern]) => pattern.test(name.replace(/[\s_-]/g, '')))?.[0];
  return field && { field };
}
