import { counted } from '../../../lambda/core/text.js';
import { FifoProducer, SendError } from '../../producer/index.js';
import { describeFailures } from '../../producer/send-error.js';
import { isDenied } from '../../sqs/faults.js';
import { type QueueState, readQueue } from '../../sqs/queue-state.js';
import { findTarget, type Target } from '../aws/target.js';
import { explain } from '../explain.js';
import { interruption } from '../interrupt.js';
import type { TargetOptions } from '../options.js';
import { note, progress, report } from '../output.js';
import { fileSource } from '../sources/file.js';
import { type TestOptions, testSource } from '../sources/test-messages.js';

export async function run({ file, ...options }: TargetOptions & TestOptions & { file?: string }): Promise<void> {
  if (file !== undefined && (options.count || options.groups || options.poison)) {
    throw new Error('--count, --groups and --poison make test messages, so they do not go with a file.');
  }
  const target = await findTarget(options);
  const { queueUrl, sqs, name } = target;
  const queue = await settingsIfAllowed(target);
  const source = file === undefined ? testSource(options) : await fileSource(file, queue);
  const { messages, count, contentBasedDeduplication, onUnsent } = source;

  const producer = new FifoProducer({ queueUrl, client: sqs, contentBasedDeduplication });
  const onProgress = (sent: number): void =>
    progress(() => `Sent ${sent.toLocaleString('en-US')} of ${counted(count, 'message')}`);
  try {
    const { sent } = await producer.send(messages, { signal: interruption(), onProgress, onUnsent });
    report(options, { queueUrl, sent, unsent: 0 }, [`Sent ${counted(sent, 'message')} to ${name}.`]);
  } catch (error) {
    if (!(error instanceof SendError)) throw error;
    const { sent, failed, cause } = error;
    const { where, unsentFile, advice } = await source.stopped(error);
    report(options, { queueUrl, sent, unsent: count - sent, unsentFile, failed }, [
      `Sent ${sent.toLocaleString('en-US')} of ${counted(count, 'message')} to ${name}.`,
    ]);
    note(...(cause ? [explain(cause)] : describeFailures(failed, where)), ...advice);
    process.exitCode ||= 1;
  }
}

/** Finds a wrong queue or missing credentials before a pipe is used up. A sender may be allowed only to send. */
function settingsIfAllowed({ sqs, queueUrl }: Target): Promise<QueueState | undefined> {
  return readQueue(sqs, queueUrl).catch((error) => {
    if (!isDenied(error)) throw error;
    return undefined;
  });
}
