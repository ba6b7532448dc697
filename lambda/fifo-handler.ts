import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { SQSBatchResponse } from 'aws-lambda';
import { awsPlatform } from './aws/platform.js';
import { bind } from './bind.js';
import { consume } from './consumer/consume.js';
import { begin } from './consumer/invocation.js';
import { refuse } from './core/checks.js';
import { splitByGroup } from './core/delivery.js';
import { HOST, type Platform, shared } from './core/platform.js';
import { checkArguments } from './options.js';
import { backstopWarning } from './policy/policy.js';
import type { FifoHandler, FifoHandlerOptions, MessageFunction } from './types.js';

/** Only a schema can give `message.data` another type, since only then is the body parsed. */
type DataOf<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Schema> : string;

/**
 * Makes a Lambda handler for an SQS FIFO queue. It runs each group's messages in order, retries one that fails, and
 * after its last attempt sends it to the dead-letter queue alone.
 */
export function fifoHandler<Schema extends StandardSchemaV1 | undefined = undefined>(
  run: MessageFunction<DataOf<Schema>>,
  options: FifoHandlerOptions<DataOf<Schema>> & { readonly schema?: Schema } = {},
): FifoHandler {
  checkArguments(run, options);
  const consumer = bind(run, options);
  const checked = new WeakSet<Platform['limits']>();
  let aws: Platform | undefined;

  return async (event, context) => {
    const groups = splitByGroup(event);
    if (typeof context?.getRemainingTimeInMillis !== 'function') {
      refuse("The handler's second argument", context, "Lambda's context, which tells the deadline");
    }

    const consumeOn = (platform: Platform): Promise<SQSBatchResponse> => {
      const invocation = begin(consumer, platform, context.getRemainingTimeInMillis());
      if (!checked.has(platform.limits)) {
        checked.add(platform.limits);
        const warning = backstopWarning(consumer.policy, platform.limits);
        if (warning) invocation.report.warn(warning);
      }
      return consume(invocation, groups);
    };

    const host = shared[HOST]?.();
    if (host) return host(consumeOn);
    // The environment is read here and not at import, so that a test can import the handler without it.
    aws ??= awsPlatform();
    return consumeOn(aws);
  };
}
