import type { SQSBatchResponse } from 'aws-lambda';
import type { Group } from '../core/delivery.js';
import { fence } from './fence.js';
import { runGroups } from './groups.js';
import { type HandBack, handBackAfterFault } from './hand-back.js';
import type { Invocation } from './invocation.js';
import { recover } from './recovery.js';
import { ensureVisibility, setWaits } from './visibility.js';

/** One batch, from the ledger's memory of it to Lambda's response. A healthy one makes no AWS call on the way. */
export async function consume(invocation: Invocation, groups: readonly Group[]): Promise<SQSBatchResponse> {
  const { deadline, ledger, outage, policy, report, supervisor } = invocation;
  const handBacks: HandBack[] = [];
  report.received(groups);

  // Only a message that was received before can have a history. Without it, its group cannot run.
  const { rows, unread } = await ledger.read(groups, policy.outage ? outage.rows.ids : []);
  outage.rows.open(rows);
  handBacks.push(...unread.map((group) => handBackAfterFault(invocation, group)));
  const known = groups.filter((group) => !unread.includes(group));

  // After a crash, messages run one at a time, so that the next crash names its culprit.
  const plan = await recover(invocation, known);

  // Nothing runs unless it stays hidden from other invocations until this one has ended.
  const hidden = await ensureVisibility(invocation, plan);
  handBacks.push(...hidden.handBacks);

  handBacks.push(...(await runGroups(invocation, hidden.groups, plan)));
  await outage.flush();

  if (supervisor.running > 0) return fence(invocation, groups, handBacks);
  await setWaits(invocation, handBacks, deadline.closeUntil);

  report.printMetrics();
  return { batchItemFailures: handBacks.flatMap(({ messages }) => messages.map(({ id }) => ({ itemIdentifier: id }))) };
}
