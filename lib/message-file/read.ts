import { problemWith } from '../sqs/validate.js';
import { csvMessages } from './csv.js';
import type { FileMessage } from './format.js';
import { LineError } from './line-error.js';
import { parseRecord } from './parse.js';
import { records } from './records.js';

const BYTE_ORDER_MARK = Buffer.from('\ufeff');
/** How much is looked at to tell JSON from CSV. */
const HEAD_BYTES = 4096;

/** The messages of a file in any format, each within SQS's limits. Throws a `LineError` at the first mistake. */
export async function* readMessages(input: AsyncIterable<Buffer>): AsyncGenerator<FileMessage> {
  const { head, chunks } = await peek(input);
  // Rows with only separators in them are a spreadsheet's blank lines.
  const [firstLine = ''] = /^.*[^\s,;|].*/m.exec(head) ?? [];
  const isJson = /^[\s,]*([[{]|$)/.test(firstLine);
  for await (const message of isJson ? jsonMessages(chunks) : csvMessages(chunks, firstLine.trim())) {
    const problem = problemWith(message);
    if (problem) throw new LineError(message.line, problem.message);
    yield message;
  }
}

async function* jsonMessages(chunks: AsyncIterable<Buffer>): AsyncGenerator<FileMessage> {
  for await (const record of records(chunks)) yield* parseRecord(record);
}

/** The start of the input, and all of it again, since a pipe can be read only once. Both lack the byte order mark. */
async function peek(input: AsyncIterable<Buffer>): Promise<{ head: string; chunks: AsyncIterable<Buffer> }> {
  const iterator = input[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (start.length < HEAD_BYTES) {
    const { done, value } = await iterator.next();
    if (done) break;
    start = Buffer.concat([start, value]);
  }
  if (start.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK)) start = start.subarray(BYTE_ORDER_MARK.length);

  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield start;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return { head: start.toString('utf8', 0, HEAD_BYTES), chunks: chunks() };
}
