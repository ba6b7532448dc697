import { pipeline } from 'node:stream';
import { CsvError, type Options, parse } from 'csv-parse';
import { counted } from '../../lambda/core/text.js';
import { quoted } from '../sqs/validate.js';
import { type Header, readHeader } from './csv-header.js';
import type { FileMessage } from './format.js';
import { LineError, lineBreaksIn, NOT_UTF8 } from './line-error.js';
import { MOST_BYTES } from './records.js';

/** What a spreadsheet makes of a long number. Ids that differed in their last digits are then the same. */
const ROUNDED = /^\d([.,]\d+)?E\+\d\d$/;

const QUOTING = 'Put a cell that holds a quote, a line break or the separator in quotes, and write each " in it as "".';

/** The messages of a CSV file. `firstLine` is its first line that is not blank, which shows the separator. */
export async function* csvMessages(chunks: AsyncIterable<Buffer>, firstLine: string): AsyncGenerator<FileMessage> {
  if (/[\0\ufffd]/.test(firstLine)) throw new LineError(1, NOT_UTF8);
  let header: Header | undefined;
  let line = 1;

  function read(cells: readonly string[]): FileMessage | undefined {
    if (cells.every((cell) => cell.trim() === '')) return undefined;
    // Joined files repeat their header.
    if (header) return header.isRepeatedIn(cells) ? undefined : toMessage(header, cells, line);
    // Excel can name the separator on a line of its own.
    if (cells[0] !== 'sep=') header = readHeader(cells, line, firstLine);
    return undefined;
  }

  const options: Options<FileMessage, string[]> = {
    delimiter: /[,;\t|]/.exec(firstLine)?.[0] ?? ',',
    record_delimiter: ['\r\n', '\n', '\r'],
    // Whoever types "groupId, body" does not mean the space to be part of each body.
    trim: /[,;\t|] | [,;\t|]/.test(firstLine),
    relax_column_count: true,
    max_record_size: MOST_BYTES,
    // Here and not downstream, where the parser's error about a later row would come first.
    on_record(cells) {
      const message = read(cells);
      line += cells.reduce((lines, cell) => lines + lineBreaksIn(cell), 1);
      return message;
    },
  };
  try {
    yield* pipeline(texts(chunks), parse(options as unknown as Options), () => {});
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const problem =
      error.code === 'CSV_MAX_RECORD_SIZE'
        ? 'The row that begins here runs on for more than 8 MiB, and SQS allows 1 MiB.'
        : 'The CSV row that begins here has a quote that is out of place, or is never closed.';
    throw new LineError(line, `${problem} ${QUOTING}`);
  }
}

/** Left to decode the bytes, the parser would turn those that are not UTF-8 into U+FFFD without a word. */
async function* texts(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const utf8 = new TextDecoder('utf-8', { fatal: true });
  let line = 1;
  const decoded = (chunk?: Buffer): string => {
    try {
      return utf8.decode(chunk, { stream: chunk !== undefined });
    } catch {
      // A chunk may begin with the last bytes of a sound character.
      const [sound = ''] = /^\ufffd*[^\ufffd]*/.exec(String(chunk ?? '')) ?? [];
      throw new LineError(line + lineBreaksIn(sound), NOT_UTF8);
    }
  };
  for await (const chunk of chunks) {
    const text = decoded(chunk);
    line += lineBreaksIn(text);
    yield text;
  }
  decoded();
}

function toMessage({ columns }: Header, cells: readonly string[], line: number): FileMessage {
  const fields: { groupId?: string; body?: string; deduplicationId?: string } = {};
  const attributes = new Map<string, { DataType: string; StringValue: string }>();
  for (const [place, cell] of cells.entries()) {
    const column = columns[place];
    if (cell === '') continue;
    if (!column) {
      const named = counted(columns.filter(Boolean).length, 'column');
      throw new LineError(line, `Cell ${place + 1} is ${quoted(cell)}, outside the header's ${named}. ${QUOTING}`);
    }
    if (column.field !== 'body' && ROUNDED.test(cell)) {
      throw new LineError(line, `${cell} is a number that a spreadsheet has rounded. Format the column as text.`);
    }
    if (column.field === 'attribute') attributes.set(column.name, { DataType: 'String', StringValue: cell });
    else fields[column.field] = cell;
  }
  // `readMessages` refuses a message that lacks a group or a body.
  return { line, ...fields, ...(attributes.size > 0 && { attributes: Object.fromEntries(attributes) }) } as FileMessage;
}
