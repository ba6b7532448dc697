import { type QueueState, readQueue } from '../sqs/queue-state.js';
import { listMappings, type Mapping, reasonOf, setEnabled } from './aws/mappings.js';
import type { Target } from './aws/target.js';
import type { Draft } from './draft.js';
import { OperatorError } from './errors.js';
import { iso, span } from './times.js';
import type { MappingRequest, MappingResult } from './types/index.js';

export async function draftPause(target: Target, request: MappingRequest): Promise<Draft<MappingResult>> {
  const enabled = request.action === 'resume';
  const queue = await readQueue(target.sqs, target.queueUrl);
  const mapping = chosen(await listMappings(target.lambda(), queue.arn), queue, request);
  const { name, retentionSeconds } = queue;
  const uuid = String(mapping.UUID);
  const isEmpty = mapping.State === (enabled ? 'Enabled' : 'Disabled');
  const reason = reasonOf(mapping);

  const already = enabled ? `${name} is not paused.` : `${name} is paused already.`;
  const intent = enabled ? `Resume lets Lambda read ${name} again.` : `Pause stops Lambda from reading ${name}.`;
  const retention = `Retention keeps running: SQS deletes a message ${span(retentionSeconds * 1000)} after it was sent, with no dead letter.`;
  const done = enabled
    ? `Resumed ${name}.`
    : `Paused ${name}. Invocations that have begun run to their end, and Lambda may deliver a few more batches.`;
  const resume = target.command('resume', request.mapping ? ['--mapping', request.mapping] : []);
  const afterwards = enabled
    ? []
    : [`${retention} Do not count on a deploy to end the pause. To end it:`, `  ${resume}`];

  return {
    shown: {
      asOf: iso(queue.asOf),
      isEmpty,
      summary: [isEmpty ? already : intent, ...(enabled ? [] : [retention])],
      warnings: reason ? [`Lambda has disabled the mapping itself, and may do so again: ${reason}`] : [],
    },
    async carryOut({ signal, onProgress }) {
      const onState = (state: string): void =>
        onProgress({ done: 0, total: null, text: `Waiting: the mapping is ${state}` });
      const { isChanged, isReached } = await setEnabled(target.lambda(), uuid, enabled, { signal, onState });
      const unfinished = isChanged ? 'Stopped waiting. Lambda goes on with the change.' : 'Nothing was changed.';
      const summary = isReached ? [isChanged ? done : already, ...afterwards] : [unfinished];
      const ending = isReached ? 'done' : 'stopped';
      return {
        result: { ending, count: Number(isChanged), summary, notes: [], mapping: uuid, retentionSeconds },
        touched: [],
      };
    },
  };
}

/** Of several mappings one may be off for a reason, so none is picked for the operator. */
function chosen(mappings: readonly Mapping[], { name }: QueueState, { mapping }: MappingRequest): Mapping {
  if (mappings.length === 0) {
    const message = `No Lambda mapping in this account reads ${name}. Check --profile, or deploy the consumer.`;
    throw new OperatorError('not-found', message);
  }
  const [only, another] = mappings.filter(({ UUID }) => mapping === undefined || UUID === mapping);
  if (only && !another) return only;
  const choices = mappings.map(({ UUID, State, FunctionArn }) => `  --mapping ${UUID}  (${State}, ${FunctionArn})`);
  const found = only ? `${name} has ${mappings.length} mappings.` : `${name} has no mapping ${mapping}.`;
  throw new OperatorError(only ? 'ambiguous' : 'not-found', [`${found} Choose one:`, ...choices].join('\n'));
}
