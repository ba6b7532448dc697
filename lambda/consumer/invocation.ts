import { type Deadline, toDeadline } from '../core/deadline.js';
import type { Group } from '../core/delivery.js';
import type { Platform } from '../core/platform.js';
import { type Room, roomFor } from '../policy/budget.js';
import type { Policy } from '../policy/policy.js';
import { Supervisor } from '../supervisor/supervisor.js';
import { Reporter } from '../telemetry/reporter.js';
import type { FifoHandlerOptions, MessageFunction } from '../types.js';
import { Bookkeeper } from './bookkeeper.js';

/** What the user gave to `fifoHandler`. */
export interface Consumer<Data> {
  readonly run: MessageFunction<Data>;
  readonly options: FifoHandlerOptions<Data>;
  readonly policy: Policy;
}

/** What every step of one batch works with. */
export interface Invocation<Data> extends Consumer<Data> {
  readonly platform: Platform;
  readonly deadline: Deadline;
  readonly books: Bookkeeper;
  readonly supervisor: Supervisor;
  readonly report: Reporter;
}

export function begin<Data>(
  { run, options, policy }: Consumer<Data>,
  platform: Platform,
  ms: number,
): Invocation<Data> {
  const deadline = toDeadline(platform.clock.now(), ms);
  const report = new Reporter(platform, options);
  const books = new Bookkeeper(platform, deadline, report);
  const supervisor = new Supervisor(platform, deadline, options.messageTimeoutSeconds);
  return { run, options, policy, platform, deadline, books, supervisor, report };
}

export function roomToHandBack<Data>({ platform, deadline, policy }: Invocation<Data>, messages: Group): Room {
  const timeoutSeconds = (deadline.endsAt - deadline.startedAt) / 1000;
  return roomFor(messages, { ...platform.limits, timeoutSeconds, runs: policy.runs, now: platform.clock.now() });
}
