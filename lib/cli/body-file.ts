import { createReadStream } from 'node:fs';
import { SQS } from '../../lambda/core/sqs.js';
import { problemWith } from '../sqs/validate.js';

/** Room for a byte order mark and a line end. */
const SPARE_BYTES = 5;

/** A mended body, if `--body` names one. What an editor adds is left out: a byte order mark, and the last line's end. */
export async function readBodyFile(given: string | undefined): Promise<string | undefined> {
  if (given === undefined) return undefined;
  const path = given === '-' ? 'standard input' : given;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of given === '-' ? process.stdin : createReadStream(given)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > SQS.messageBytes + SPARE_BYTES) throw new Error(`${path} is longer than SQS's limit of 1 MiB.`);
    }
  } catch (error) {
    throw Object.assign(error as Error, { path });
  }
  const body = decoded(path, Buffer.concat(chunks)).replace(/\r?\n$/, '');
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
