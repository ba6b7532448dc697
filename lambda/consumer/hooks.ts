import type { Delivery } from '../core/delivery.js';
import { describe } from '../core/thrown.js';
import { parseBody, toMessage } from '../message.js';
import type { Hook } from '../types.js';
import type { Invocation } from './invocation.js';

/** Calls a hook under the same supervision as a message. Returns whether it is still running. */
export async function callHook<Data, Details>(
  { deadline, options: { schema }, platform, report, supervisor }: Invocation<Data>,
  delivery: Delivery,
  hook: Hook<Data, Details & { readonly signal: AbortSignal }> | undefined,
  details: Details,
): Promise<boolean> {
  if (!hook) return false;
  // After a message that ran to the deadline, its hook gets a share of the reserve.
  const until = Math.max(deadline.workUntil, (platform.clock.now() + deadline.recordUntil) / 2);
  const ending = await supervisor.run(
    { messageId: delivery.id },
    async (run) => {
      const data = schema ? await parseBody(delivery.body, schema).catch(() => undefined) : (delivery.body as Data);
      return hook(toMessage(delivery, data), { ...details, signal: run.signal });
    },
    until,
  );
  if (ending.kind === 'returned') return false;
  report.warn(`a hook failed, which does not change the message's fate: ${describe(ending.error)}`, delivery);
  return ending.kind !== 'threw' && ending.runaway;
}
