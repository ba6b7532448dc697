import { type QueueState, readQueue } from '../../sqs/queue-state.js';
import { lambdaClient } from '../aws/clients.js';
import { listMappings, type Mapping, setEnabled } from '../aws/mappings.js';
import { findTarget } from '../aws/target.js';
import { commandLine } from '../command-line.js';
import { span } from '../groups/describe.js';
import type { TargetOptions } from '../options.js';
import { progress, reportDone } from '../output.js';
import { wrapped } from '../terminal.js';

interface Options extends TargetOptions {
  /** `resume`, and not `pause`. */
  readonly enabled: boolean;
  readonly mapping?: string;
}

export async function run(options: Options): Promise<void> {
  const { enabled } = options;
  const target = await findTarget(options);
  const [queue, lambda] = await Promise.all([readQueue(target.sqs, target.queueUrl), lambdaClient(target)]);
  const { UUID } = chosen(await listMappings(lambda, queue.arn), queue, options);
  const changed = await setEnabled(lambda, UUID, enabled, (state) =>
    progress(() => `Waiting: the mapping is ${state}`),
  );

  const { url: queueUrl, name, retentionSeconds } = queue;
  const lines = enabled
    ? [changed ? `Resumed ${name}.` : `${name} is not paused.`]
    : [
        changed ? `Paused ${name}. Invocations that have begun run to their end.` : `${name} is paused already.`,
        ...wrapped(
          `Retention keeps running: SQS deletes a message ${span(retentionSeconds * 1000)} after it was sent, with no ` +
            'dead letter. Do not count on a deploy to end the pause. To end it:',
        ),
        `  ${commandLine(['resume', ...(options.mapping ? ['--mapping', options.mapping] : [])], options)}`,
      ];
  reportDone(options, { queueUrl, mapping: UUID, paused: !enabled, changed, retentionSeconds }, lines);
}

/** Of several mappings one may be off for a reason, so none is picked for the operator. */
function chosen(mappings: readonly Mapping[], { name }: QueueState, { mapping }: Options): Mapping {
  if (mappings.length === 0) {
    throw new Error(`No Lambda mapping in this account reads ${name}. Check --profile, or deploy the consumer.`);
  }
  const [only, another] = mappings.filter(({ UUID }) => mapping === undefined || UUID === mapping);
  if (only && !another) return only;
  const choices = mappings.map(({ UUID, State, FunctionArn }) => `  --mapping ${UUID}  (${State}, ${FunctionArn})`);
  const found = only ? `${name} has ${mappings.length} mappings.` : `${name} has no mapping ${mapping}.`;
  throw new Error([`${found} Choose one:`, ...choices].join('\n'));
}
