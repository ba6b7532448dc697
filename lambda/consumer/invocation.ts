import type { Context } from 'aws-lambda';
import { type Deadline, toDeadline } from '../core/deadline.js';
import type { Delivery, Group } from '../core/delivery.js';
import type { Platform } from '../core/platform.js';
import type {
  AttemptContext,
  BoundHook,
  CheckDetails,
  DeadLetterDetails,
  DiscardDetails,
  RetryDetails,
} from '../core/user-code.js';
import { OutageWatch } from '../outage/watch.js';
import { budgetFor } from '../policy/budget.js';
import type { Decision, Situation } from '../policy/decision.js';
import type { Policy } from '../policy/policy.js';
import { Calls } from '../store/calls.js';
import { BatchLedger } from '../store/ledger.js';
import { BatchQueue } from '../store/queue.js';
import { Supervisor } from '../supervisor/supervisor.js';
import { Reporter, type ReportOptions } from '../telemetry/reporter.js';
import type { Memory } from './memory.js';

/** What the user gave to `fifoHandler`. Their functions are bound to take a delivery, and parse its body themselves. */
export interface Consumer {
  /** Gets one message, or with `takesBatches` perhaps several. */
  readonly run: (deliveries: readonly Delivery[], context: AttemptContext) => unknown;
  readonly takesBatches: boolean;
  readonly hooks: {
    readonly onRetry?: BoundHook<RetryDetails>;
    readonly onHold?: BoundHook<DeadLetterDetails>;
    readonly onDeadLetter?: BoundHook<DeadLetterDetails>;
    readonly onDiscard?: BoundHook<DiscardDetails>;
    readonly healthCheck?: BoundHook<CheckDetails>;
  };
  readonly options: ReportOptions & { readonly concurrency?: number; readonly messageTimeoutSeconds?: number };
  readonly policy: Policy;
}

/** What every step of one batch works with. */
export interface Invocation extends Consumer {
  readonly platform: Platform;
  readonly deadline: Deadline;
  readonly calls: Calls;
  readonly ledger: BatchLedger;
  readonly queue: BatchQueue;
  readonly supervisor: Supervisor;
  readonly report: Reporter;
  readonly memory: Memory;
  readonly outage: OutageWatch;
  readonly lambdaContext: Context;
  /** Decisions that were made before a message's turn, and are carried out when that comes. */
  readonly decided: Map<Delivery, Decision>;
  /** Messages whose run or hook has ignored its signal, and may still be at work. */
  readonly runaways: Set<Delivery>;
}

export function begin(consumer: Consumer, platform: Platform, memory: Memory, lambdaContext: Context): Invocation {
  const megabytes = Number(lambdaContext.memoryLimitInMB) || undefined;
  const deadline = toDeadline(platform.clock.now(), lambdaContext.getRemainingTimeInMillis(), megabytes);
  const report = new Reporter(platform, deadline, consumer.options, lambdaContext.awsRequestId);
  const calls = new Calls(platform, report);
  const [ledger, queue] = [new BatchLedger(calls, deadline), new BatchQueue(calls, deadline)];
  const supervisor = new Supervisor(platform, deadline, consumer.options.messageTimeoutSeconds);
  const { policy, hooks } = consumer;
  const outage = new OutageWatch({
    policy,
    recent: memory.runs,
    healthCheck: hooks.healthCheck,
    calls,
    deadline,
    supervisor,
  });
  return {
    // Named one by one, since V8 is slow to add fields to a spread, and this runs for every batch.
    run: consumer.run,
    takesBatches: consumer.takesBatches,
    hooks: consumer.hooks,
    options: consumer.options,
    policy: consumer.policy,
    platform,
    deadline,
    calls,
    ledger,
    queue,
    supervisor,
    report,
    memory,
    outage,
    lambdaContext,
    decided: new Map(),
    runaways: new Set(),
  };
}

/** The situation of one of `group`. It would be handed back with its followers, and without those before it. */
export function situationOf(invocation: Invocation, group: Group, delivery = group[0]): Situation {
  const { deadline, lambdaContext, ledger, platform, policy } = invocation;
  const now = platform.clock.now();
  const timeoutSeconds = (deadline.endsAt - deadline.startedAt) / 1000;
  const messages = group.slice(group.indexOf(delivery));
  const budget = budgetFor(messages, { limits: platform.limits, timeoutSeconds, runs: policy.runs, now });
  const history = ledger.historyOf(delivery);
  return {
    policy,
    history,
    budget,
    ageSeconds: (now - delivery.sentAt) / 1000,
    now,
    random: platform.random,
    requestId: lambdaContext.awsRequestId,
    mistakes: new Set(),
  };
}

export function limitLanes({ memory, report }: Invocation, lanes: number): void {
  if (!memory.limitLanes(lanes)) return;
  report.warn(
    `groups that ran at once may have starved each other, so for a while this environment runs ${lanes} at a time`,
  );
}
