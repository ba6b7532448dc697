import type { SQSBatchResponse } from 'aws-lambda';
import type { Group } from '../core/delivery.js';
import { fence } from './fence.js';
import { runGroups } from './groups.js';
import { type HandBack, handBackAfterFault } from './hand-back.js';
import type { Invocation } from './invocation.js';
import { recover, sendAhead } from './recovery.js';
import { ensureVisibility, setWaits } from './visibility.js';
import { reviewWaits } from './waiting.js';

/** One batch, from the ledger's memory of it to Lambda's response. A healthy one makes no AWS call on the way. */
export async function consume(invocation: Invocation, groups: readonly Group[]): Promise<SQSBatchResponse> {
  const { deadline, ledger, outage, policy, report, supervisor } = invocation;
  report.received(groups);

  // Only a message that was received before can have a history. Without it, its group cannot run.
  const { rows, unread } = await ledger.read(groups, policy.outage ? outage.rows.ids : []);
  outage.rows.open(rows);
  const known = without(groups, unread);

  // A message that is held, or has come before its time, goes on waiting unless an operator has said otherwise.
  const { woken, failed } = await reviewWaits(invocation, known);
  const handBacks: HandBack[] = [...unread, ...failed].map((group) => handBackAfterFault(invocation, group));

  // After a crash or a timeout, messages run one at a time, so that the next one names its culprit.
  const plan = await recover(invocation, without(known, failed));

  // Nothing runs unless it stays hidden from other invocations until this one has ended.
  const exposed = await ensureVisibility(invocation, plan, woken);
  handBacks.push(...exposed.map((messages) => ({ messages })), ...(await sendAhead(invocation, plan)));

  handBacks.push(...(await runGroups(invocation, without(plan.groups, exposed), plan)));
  await outage.flush();

  if (supervisor.running > 0) return fence(invocation, groups, handBacks);
  await Promise.all([setWaits(invocation, handBacks, deadline.closeUntil), ledger.withdrawProvisional()]);

  report.printMetrics();
  return { batchItemFailures: handBacks.flatMap(({ messages }) => messages.map(({ id }) => ({ itemIdentifier: id }))) };
}

function without(groups: readonly Group[], others: readonly Group[]): Group[] {
  return groups.filter((group) => !others.includes(group));
}
