import { createReadStream, statSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { counted } from '../../../lambda/core/text.js';
import { messageLine } from '../../message-file/format.js';
import type { LineFile } from '../../message-file/line-file.js';
import { LineError } from '../../message-file/records.js';
import { Repeats } from '../../message-file/repeats.js';
import { type FileMessage, Spool } from '../../message-file/spool.js';
import { createUnsentFile } from '../../message-file/unsent.js';
import type { OutgoingMessage, WireMessage } from '../../producer/message.js';
import type { SendError } from '../../producer/send-error.js';
import type { QueueState } from '../../sqs/queue-state.js';
import { explain } from '../explain.js';
import { note, progress } from '../output.js';
import type { Remains, Source } from './source.js';

/** The messages of a file, or of standard input for `-`, once all of them have been checked. */
export async function fileSource(file: string, queue: QueueState | undefined): Promise<Source> {
  if (file !== '-' && statSync(file).isDirectory()) throw new Error(`${file} is a folder. Name a file of messages.`);
  // Left alone, V8 lets a long send's garbage grow to several times what is live before it collects any.
  setFlagsFromString('--heap-growing-percent=50');
  const spool = await checked(file === '-' ? process.stdin : createReadStream(file), queue).catch((error) => {
    if (!(error instanceof LineError)) throw error;
    const name = file === '-' ? 'standard input' : file;
    throw new Error(`${name}, line ${error.line}: ${error.message}\nNothing was sent.`);
  });

  let unsent: LineFile | undefined;
  // All that comes from the spool is valid, and for a valid message the producer gives back its wire form.
  const onUnsent = (message: OutgoingMessage): void => {
    unsent ??= createUnsentFile();
    unsent.add(messageLine(message as WireMessage));
  };

  async function stopped({ read, sent, failed, unsent: unwritten }: SendError): Promise<Remains> {
    const lines = new Map(failed.map(({ index }) => [index, 0]));
    const where = (index: number): string => `line ${lines.get(index)}`;
    const left = counted(spool.count - sent, 'unsent message');
    try {
      if (unwritten.length > 0) throw new Error('A write failed.');
      let index = 0;
      for await (const message of spool) {
        if (lines.has(index)) lines.set(index, message.line);
        if (index++ >= read) onUnsent(message);
      }
      if (!unsent) return { advice: [] };
      unsent.commit();
      return {
        where,
        unsentFile: unsent.path,
        advice: [`Left ${left} in ${unsent.path}, which "unjam send" accepts.`],
      };
    } catch (error) {
      const partial = unsent ? ` ${unsent.path} is incomplete.` : '';
      return { advice: [`Could not save ${left}. ${explain(error)}${partial}`] };
    }
  }

  const contentBasedDeduplication = queue?.contentBasedDeduplication ?? false;
  return { messages: spool, count: spool.count, contentBasedDeduplication, onUnsent, stopped };
}

/** SQS answers a repeat with success and delivers nothing, so a copied line would vanish without a word. */
async function checked(input: AsyncIterable<Buffer>, queue: QueueState | undefined): Promise<Spool> {
  const scoped = ({ groupId }: FileMessage, key: string): string =>
    queue?.deduplicatesByGroup ? `${groupId} ${key}` : key;
  const ids = new Repeats((message) => message.deduplicationId && scoped(message, message.deduplicationId));
  const bodies = new Repeats((message) =>
    queue?.contentBasedDeduplication && !message.deduplicationId ? scoped(message, message.body) : undefined,
  );
  const spool = new Spool();
  await spool.fill(input, (message) => {
    ids.add(message);
    bodies.add(message);
    if (spool.count % 1000 === 0) progress(() => `Checked ${counted(spool.count, 'message')}`);
  });

  const sameId = await ids.findIn(spool);
  if (sameId) {
    const problem = `Its deduplicationId is also that of line ${sameId.earlierLine}, so SQS would drop it.`;
    throw new LineError(sameId.line, `${problem} Give it another id, or none.`);
  }
  const sameBody = await bodies.findIn(spool);
  if (sameBody) {
    note(
      `Line ${sameBody.line} has the body of line ${sameBody.earlierLine}. The queue deduplicates by content, so ` +
        'it drops each such repeat that has no deduplicationId of its own.',
    );
  }
  return spool;
}
