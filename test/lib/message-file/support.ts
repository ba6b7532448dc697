import { readMessages } from '../../../lib/message-file/read.js';

/** The messages of a file that arrives in chunks of this size, without their line numbers. */
export async function read(content, chunkBytes = 65_536) {
  const bytes = Buffer.from(content);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
  }
  const messages = [];
  for await (const { line: _, ...message } of readMessages(chunks())) messages.push(message);
  return messages;
}
