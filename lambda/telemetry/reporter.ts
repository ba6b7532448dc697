import type { Delivery, Group } from '../core/delivery.js';
import type { Failure } from '../core/history.js';
import type { LogEntry, Logger } from '../core/log-entry.js';
import type { Platform } from '../core/platform.js';
import { counted, safeJson } from '../core/text.js';
import { describe, stackFrames } from '../core/thrown.js';
import { REASONS, type Verdict } from '../core/verdict.js';
import { type Metric, metricsLine, type Tally } from './metrics.js';

export interface ReportOptions {
  readonly logger?: Logger;
  readonly metrics?: boolean;
}

/** The words of one invocation's log, and the counts for its metrics line. */
export class Reporter {
  private tally: Tally = {};

  constructor(
    private readonly platform: Platform,
    private readonly options: ReportOptions,
  ) {}

  received(groups: readonly Group[]): void {
    const now = this.platform.clock.now();
    this.tally.MessageAge = Math.round((now - Math.min(now, ...groups.map(([{ sentAt }]) => sentAt))) / 1000);
  }

  succeeded(): void {
    this.count('Succeeded');
  }

  retrying(delivery: Delivery, failure: Failure, waitSeconds: number, postponed: boolean): void {
    this.count('Retried');
    const message = postponed
      ? `${ofAttempts(failure)} is postponed and not spent; it runs again in ${waitSeconds} s`
      : `${ofAttempts(failure)} failed; retrying in ${waitSeconds} s`;
    this.log(postponed ? 'info' : 'warn', { message, event: 'retry', ...about(delivery, failure), waitSeconds });
  }

  discarded(delivery: Delivery, failure: Failure): void {
    this.count('Discarded');
    const message = `${ofAttempts(failure)} failed; discarded by a rule`;
    this.log('warn', { message, event: 'discard', ...about(delivery, failure) });
  }

  /** `failure` is unknown when the verdict is from an earlier invocation. */
  deadLettered(delivery: Delivery, { reason, attempts, error }: Verdict, failure: Failure | undefined): void {
    this.count('DeadLettered');
    const runs = attempts > 1 ? `: 1 run and ${counted(attempts - 1, 'retry', 'retries')}` : '';
    // What a schema said can quote the body, so it stays out of the log.
    const recalled = reason === 'invalid-body' ? REASONS[reason] : error;
    const last = failure ? `${ofAttempts(failure)} failed; ` : '';
    const why = reason === 'attempts-exhausted' ? '' : ` because ${REASONS[reason]}`;
    const message = `${last}dead-lettered${why} (${counted(attempts, 'attempt')}${runs})`;
    this.log('error', { message, event: 'dead-letter', ...about(delivery, failure ?? { error: recalled }), reason });
  }

  crashFound(delivery: Delivery, failure: Failure): void {
    this.count('Crashed');
    const message = `${ofAttempts(failure)} started alone and never ended`;
    this.log('error', { message, event: 'crash', ...about(delivery, failure) });
  }

  handedBack(group: Group, why: string): void {
    const message = `handing back ${counted(group.length, 'message')} at no cost in attempts: ${why}`;
    this.log('info', { message, event: 'hand-back', messageId: group[0].id, groupId: group[0].groupId });
  }

  awsFault(what: string, { id, groupId }: Delivery, cause: unknown): void {
    this.count('AwsCallsFailed');
    const message = `could not ${what}`;
    this.log('error', { message, event: 'aws-fault', messageId: id, groupId, error: describe(cause) });
  }

  fence(): void {
    const message = 'ending the process: work that ignores its signal is still running, and could overtake its group';
    this.log('error', { message, event: 'fence' });
  }

  warn(message: string, delivery?: Delivery): void {
    this.log('warn', { message, event: 'warning', messageId: delivery?.id, groupId: delivery?.groupId });
  }

  printMetrics(): void {
    if (this.options.metrics === false) return;
    const { queueName, clock } = this.platform;
    this.platform.print(metricsLine(queueName, this.tally, clock.now()));
  }

  private count(metric: Metric): void {
    this.tally[metric] = (this.tally[metric] ?? 0) + 1;
  }

  private log(level: keyof Logger, entry: LogEntry): void {
    this.platform.observer?.log(entry);
    const print = (): void => this.platform.print(safeJson({ level: level.toUpperCase(), ...entry }));
    // A logger that fails must not decide a message's fate.
    try {
      if (this.options.logger) Promise.resolve(this.options.logger[level](entry)).catch(print);
      else print();
    } catch {
      print();
    }
  }
}

function ofAttempts({ attempt, attempts }: Failure): string {
  return `attempt ${attempt} of ${attempts}`;
}

function about({ id, groupId }: Delivery, { attempt, attempts, error }: Partial<Failure>): Partial<LogEntry> {
  return { messageId: id, groupId, attempt, attempts, error: describe(error), stack: stackFrames(error) };
}
