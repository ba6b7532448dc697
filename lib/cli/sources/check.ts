import { createHash, randomUUID } from 'node:crypto';
import { counted } from '../../../lambda/core/text.js';
import { Copies } from '../../message-file/copies.js';
import type { FileMessage } from '../../message-file/format.js';
import { LineError } from '../../message-file/line-error.js';
import { Repeats } from '../../message-file/repeats.js';
import type { UnsentFile } from '../../message-file/unsent.js';
import { type Facts, type Filter, matcher } from '../../operator/words.js';
import type { QueueState } from '../../sqs/queue-state.js';
import { quoted } from '../../sqs/validate.js';
import { note, progress } from '../output.js';

export interface Selection extends Filter {
  readonly anyQueue?: boolean;
}

export interface Destination {
  readonly name: string;
  readonly queueUrl: string;
  /** Unknown to a sender who may only send. */
  readonly state: QueueState | undefined;
}

/**
 * Checks the selected messages against the queue and each other while it copies them to `unsent`, and gives the others
 * to `leave`. Returns their origin: a digest that is the same whenever these messages go to this queue.
 */
export async function checkAndCopy(
  messages: AsyncIterable<FileMessage>,
  { name, queueUrl, state }: Destination,
  selection: Selection,
  unsent: UnsentFile,
  leave: (message: FileMessage) => void,
): Promise<string> {
  const matches = matcher(selection);
  const origin = createHash('sha256').update(queueUrl);
  const scoped = ({ groupId }: FileMessage, key: string): string =>
    state?.deduplicatesByGroup ? `${groupId} ${key}` : key;
  const ids = new Repeats((message) => message.deduplicationId && scoped(message, message.deduplicationId));
  const bodies = new Repeats((message) => (message.deduplicationId ? undefined : scoped(message, message.body)));
  const copies = new Copies();

  for await (const message of messages) {
    if (copies.isCopy(message)) continue;
    if (!matches(message.groupId, factsOf(message))) {
      leave(message);
      continue;
    }
    if (!selection.anyQueue && (message.queue ?? name) !== name) throw otherQueue(message, name);
    // A queue that deduplicates by content would take a drained message for its own first copy.
    const byContent = state?.contentBasedDeduplication && !message.deadLetter;
    const deduplicationId = message.deduplicationId ?? (byContent ? undefined : randomUUID());
    const copy = { ...message, deduplicationId, queue: name };
    unsent.add(copy);
    origin.update(`\0${message.groupId} ${message.body}`);
    ids.add(message);
    bodies.add(copy);
    if (unsent.count % 1000 === 0) progress(() => `Checked ${counted(unsent.count, 'message')}`);
  }

  // SQS answers a repeat with success and delivers nothing, so a copied line would vanish without a word.
  const sameId = await ids.findIn(unsent);
  if (sameId) {
    const problem = `Its deduplicationId is also that of line ${sameId.earlierLine}, so SQS would drop it.`;
    throw new LineError(sameId.line, `${problem} Give it another id, or none.`);
  }
  const sameBody = await bodies.findIn(unsent);
  if (sameBody) {
    note(
      `Line ${sameBody.line} has the body of line ${sameBody.earlierLine}. The queue deduplicates by content, so ` +
        'it drops each such repeat that has no deduplicationId of its own.',
    );
  }
  if (copies.count > 0) note(`Left out ${counted(copies.count, 'repeat')} of a message with the same MessageId.`);
  return origin.digest('hex');
}

/** The file may have been edited, so a field can hold anything. */
function factsOf({ deadLetter }: FileMessage): Facts | undefined {
  return deadLetter && Object.fromEntries(Object.entries(deadLetter).filter(([, value]) => typeof value === 'string'));
}

function otherQueue({ line, queue = '' }: FileMessage, name: string): LineError {
  const advice = 'Name its queue with --queue-url, or pass --any-queue to send it here all the same.';
  return new LineError(line, `Its queue is ${quoted(queue)}, and this send goes to ${quoted(name)}. ${advice}`);
}
