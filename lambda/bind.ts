import type { BoundHook, Consumer } from './consumer/invocation.js';
import type { Delivery } from './core/delivery.js';
import type { Abortable } from './core/user-code.js';
import { parseBody, toMessage } from './message.js';
import { toPolicy } from './policy/policy.js';
import type { FifoHandlerOptions, Hook, MessageFunction } from './types.js';

/** Joins the user's function and hooks to their schema, so that the consumer need not know the type of their data. */
export function bind<Data>(run: MessageFunction<Data>, options: FifoHandlerOptions<Data>): Consumer {
  const { schema } = options;
  // Without a schema, `Data` is string.
  const dataOf = async ({ body }: Delivery): Promise<Data> => (schema ? parseBody(body, schema) : (body as Data));

  const bindHook = <Details extends Abortable>(hook?: Hook<Data, Details>): BoundHook<Details> | undefined =>
    hook &&
    (async (delivery, details) => {
      const data = await dataOf(delivery).catch(() => undefined);
      return hook(toMessage(delivery, data), details);
    });

  const { onRetry, onDeadLetter, onDiscard } = options;
  return {
    run: async (delivery, context) => run(toMessage(delivery, await dataOf(delivery)), context),
    hooks: { onRetry: bindHook(onRetry), onDeadLetter: bindHook(onDeadLetter), onDiscard: bindHook(onDiscard) },
    options,
    policy: toPolicy(options),
  };
}
