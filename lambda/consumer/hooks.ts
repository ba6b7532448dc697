import type { BoundHook, Delivery } from '../core/delivery.js';
import type { Abortable } from '../core/user-code.js';
import type { Uses } from './invocation.js';

/** A hook runs under the same supervision as a message, and can be a runaway too. */
export async function callHook<Details>(
  {
    consumer,
    deadline,
    platform,
    report,
    supervisor,
  }: Uses<'consumer' | 'deadline' | 'platform' | 'report' | 'supervisor'>,
  delivery: Delivery,
  hook: BoundHook<Details & Abortable> | undefined,
  details: Details,
): Promise<void> {
  if (!hook) return;
  // After a message that ran to the deadline, its hook gets a share of the reserve.
  const until = Math.max(deadline.workUntil, (platform.clock.now() + deadline.recordUntil) / 2);
  const work = ({ signal }: Abortable): unknown => hook(delivery, { ...details, signal });
  const ending = await supervisor.run({ messageIds: [delivery.id] }, work, until);
  if (ending.kind === 'returned') return;
  report.warn(
    `a hook failed, which does not change the message's fate: ${consumer.policy.describe(ending.error)}`,
    delivery,
  );
}
