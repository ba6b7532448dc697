import type { SQSBatchResponse } from 'aws-lambda';
import { type Group, isFirstReceive } from '../core/delivery.js';
import { normalPlan, type RecoveryPlan } from '../policy/recovery.js';
import { fence } from './fence.js';
import { runGroups } from './groups.js';
import { type HandBack, handBackAfterFault } from './hand-back.js';
import type { Invocation } from './invocation.js';
import { recover, sendAhead } from './recover.js';
import { reviewWaits, yieldTaken } from './review-waits.js';
import { ensureVisibility, isCovered, setWaits } from './visibility.js';

/** One batch, from the ledger's memory of it to Lambda's response. A healthy one makes no AWS call on the way. */
export async function consume(invocation: Invocation, groups: readonly Group[]): Promise<SQSBatchResponse> {
  const { deadline, ledger, outage, report, supervisor } = invocation;
  report.received(groups);

  // Nearly every batch is a prompt first delivery, which has nothing to look up and nothing to extend.
  const isPrompt = groups.every((group) => isFirstReceive(group) && isCovered(invocation, group));
  const { plan, notRun } = isPrompt ? { plan: normalPlan(groups), notRun: [] } : await prepare(invocation, groups);

  const handBacks = [...notRun, ...(await runGroups(invocation, plan))];
  await outage.flush();
  supervisor.stop();

  if (supervisor.running > 0) return fence(invocation, groups, handBacks);
  if (handBacks.length > 0 || ledger.hasProvisional) {
    await Promise.all([setWaits(invocation, handBacks, deadline.closeUntil), ledger.withdrawProvisional()]);
  }

  report.finish();
  return { batchItemFailures: handBacks.flatMap(({ messages }) => messages.map(({ id }) => ({ itemIdentifier: id }))) };
}

interface Prepared {
  readonly plan: RecoveryPlan;
  /** The groups that go back without a turn. */
  readonly notRun: readonly HandBack[];
}

/** Finds out what may run, and how. */
async function prepare(invocation: Invocation, groups: readonly Group[]): Promise<Prepared> {
  const { ledger, outage, policy } = invocation;

  // Only a message that was received before can have a history. Without it, its group cannot run.
  const { rows, unread } = await ledger.read(groups, policy.outage ? [outage.row.id] : []);
  outage.row.open(rows);
  const taken = yieldTaken(invocation, without(groups, unread));
  const known = without(groups, [...unread, ...taken.map(({ messages }) => messages)]);

  // A message that is held, or has come before its time, goes on waiting unless an operator has said otherwise.
  const { woken, failed } = await reviewWaits(invocation, known);
  const faulted = [...unread, ...failed].map((group) => handBackAfterFault(invocation, group));

  // After a crash or a timeout, messages run one at a time, so that the next one names its culprit.
  const plan = await recover(invocation, without(known, failed));

  // Nothing runs unless it stays hidden from other invocations until this one has ended.
  const exposed = await ensureVisibility(invocation, plan, woken);
  const sentAhead = await sendAhead(invocation, plan);
  return {
    plan: { ...plan, groups: without(plan.groups, exposed) },
    notRun: [...taken, ...faulted, ...exposed.map((messages) => ({ messages })), ...sentAhead],
  };
}

function without(groups: readonly Group[], others: readonly Group[]): Group[] {
  return groups.filter((group) => !others.includes(group));
}
