import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { SQS } from '../../lambda/core/sqs.js';
import { problemWith } from '../sqs/validate.js';

/** Room for a byte order mark, a line end, and one byte to show that the file is too long. */
const SPARE_BYTES = 6;

/** A mended body. What an editor adds is left out: a byte order mark, and the end of the last line. */
export async function readBodyFile(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: SQS.messageBytes + SPARE_BYTES - 1 })).catch((error) => {
    throw Object.assign(error, { path });
  });
  if (bytes.length === SQS.messageBytes + SPARE_BYTES) throw new Error(`${path} is longer than SQS's limit of 1 MiB.`);
  const body = decoded(path, bytes).replace(/\r?\n$/, '');
  const problem = problemWith({ groupId: 'any', body });
  if (problem) throw new Error(`${path} cannot be a message's body. ${problem.message}`);
  return body;
}

function decoded(path: string, bytes: Buffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${path} is not UTF-8. It may be UTF-16, as PowerShell's ">" writes. Save it as UTF-8.`);
  }
}
