import { randomUUID } from 'node:crypto';
import { orElse } from '../../lambda/core/thrown.js';
import { forwardedTraceHeader } from '../../lambda/core/trace-header.js';
import { VERDICT_ATTRIBUTE, withoutVerdict } from '../../lambda/core/verdict.js';
import { capitalized, readAttributes } from './attributes.js';
import type { FileMessage } from './format.js';
import { given, type RecordJson } from './record-json.js';

const NO_GROUP =
  'This received message has no MessageGroupId. Receive it from a FIFO queue, with ' +
  '"--attribute-names All --message-attribute-names All".';

/**
 * A message as `aws sqs receive-message` prints it, or as a Lambda event holds it. Its other fields describe that one
 * delivery, and are left out.
 */
export function readReceived(json: RecordJson): FileMessage {
  const fields = json.members('A message', json.root, capitalized);
  const system = json.members('Attributes', given(fields.get('Attributes')));
  const attributes = readAttributes(json, given(fields.get('MessageAttributes')));
  const verdict = attributes?.[VERDICT_ATTRIBUTE]?.StringValue;
  const { queue, ...deadLetter } = verdict ? orElse(() => ({ ...JSON.parse(verdict) }), {}) : {};
  return {
    line: json.line,
    groupId: json.text('MessageGroupId', system.get('MessageGroupId')) ?? json.fail(NO_GROUP),
    body: json.body(given(fields.get('Body'))),
    // With its old id, or with none on a queue that deduplicates by content, SQS would drop it as its own repeat.
    deduplicationId: randomUUID(),
    attributes: attributes && withoutVerdict(attributes),
    traceHeader: forwardedTraceHeader(json.text('AWSTraceHeader', given(system.get('AWSTraceHeader')))),
    queue: typeof queue === 'string' ? queue : undefined,
    deadLetter: verdict ? deadLetter : undefined,
  };
}
