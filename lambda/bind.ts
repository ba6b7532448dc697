import type { BoundHook, Consumer } from './consumer/invocation.js';
import type { Abortable } from './core/user-code.js';
import { BodyReader, toMessage } from './message.js';
import { toPolicy } from './policy/policy.js';
import type { FifoHandlerOptions, Hook, MessageFunction } from './types.js';

/** Joins the user's function and hooks to their schema, so that the consumer need not know the type of their data. */
export function bind<Data>(run: MessageFunction<Data>, options: FifoHandlerOptions<Data>): Consumer {
  const reader = new BodyReader(options);

  const bindHook = <Details extends Abortable>(hook?: Hook<Data, Details>): BoundHook<Details> | undefined =>
    hook &&
    (async (delivery, details) => {
      const data = await reader.recall(delivery, details);
      return hook(toMessage(delivery, data), details);
    });

  const { onRetry, onDeadLetter, onDiscard } = options;
  return {
    run: async (delivery, context) => run(toMessage(delivery, await reader.read(delivery, context)), context),
    hooks: { onRetry: bindHook(onRetry), onDeadLetter: bindHook(onDeadLetter), onDiscard: bindHook(onDiscard) },
    options,
    policy: toPolicy(options),
  };
}
