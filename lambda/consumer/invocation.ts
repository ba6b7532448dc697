import { type Deadline, toDeadline } from '../core/deadline.js';
import type { Delivery, Group } from '../core/delivery.js';
import type { Platform } from '../core/platform.js';
import type { AttemptContext, DeadLetterDetails, DiscardDetails, RetryDetails } from '../core/user-code.js';
import { budgetFor } from '../policy/budget.js';
import type { Situation } from '../policy/decision.js';
import type { Policy } from '../policy/policy.js';
import { Calls } from '../store/calls.js';
import { BatchLedger } from '../store/ledger.js';
import { BatchQueue } from '../store/queue.js';
import { Supervisor } from '../supervisor/supervisor.js';
import { Reporter, type ReportOptions } from '../telemetry/reporter.js';

/** What the user gave to `fifoHandler`. Their functions are bound to take a delivery, and parse its body themselves. */
export interface Consumer {
  readonly run: (delivery: Delivery, context: AttemptContext) => unknown;
  readonly hooks: {
    readonly onRetry?: BoundHook<RetryDetails>;
    readonly onDeadLetter?: BoundHook<DeadLetterDetails>;
    readonly onDiscard?: BoundHook<DiscardDetails>;
  };
  readonly options: ReportOptions & { readonly concurrency?: number; readonly messageTimeoutSeconds?: number };
  readonly policy: Policy;
}

export type BoundHook<Details> = (delivery: Delivery, details: Details) => unknown;

/** What every step of one batch works with. */
export interface Invocation extends Consumer {
  readonly platform: Platform;
  readonly deadline: Deadline;
  readonly calls: Calls;
  readonly ledger: BatchLedger;
  readonly queue: BatchQueue;
  readonly supervisor: Supervisor;
  readonly report: Reporter;
}

export function begin(consumer: Consumer, platform: Platform, remainingMs: number): Invocation {
  const deadline = toDeadline(platform.clock.now(), remainingMs);
  const report = new Reporter(platform, consumer.options);
  const calls = new Calls(platform, report);
  const [ledger, queue] = [new BatchLedger(calls, deadline), new BatchQueue(calls)];
  const supervisor = new Supervisor(platform, deadline, consumer.options.messageTimeoutSeconds);
  return { ...consumer, platform, deadline, calls, ledger, queue, supervisor, report };
}

/** The situation of one of `messages`, which would return to the queue together. */
export function situationOf(invocation: Invocation, messages: Group, delivery = messages[0]): Situation {
  const { deadline, ledger, platform, policy } = invocation;
  const now = platform.clock.now();
  const timeoutSeconds = (deadline.endsAt - deadline.startedAt) / 1000;
  const budget = budgetFor(messages, { ...platform.limits, timeoutSeconds, runs: policy.runs, now });
  return { policy, history: ledger.historyOf(delivery), budget, now, random: platform.random };
}
