import type { Context, SQSEvent } from 'aws-lambda';
import type { Clock } from '../../lambda/core/clock.js';
import type { Host, Job, Platform } from '../../lambda/core/platform.js';
import { describe } from '../../lambda/core/thrown.js';
import { Activity, type Home } from './in-handler.js';
import { simulatedServices } from './services.js';
import type { VirtualClock } from './virtual-clock.js';
import type { World } from './world.js';

/** A `fifoHandler`, with or without wrappers around it, or any other async handler for SQS. */
export type Handler = (event: SQSEvent, context: Context, callback: () => void) => unknown;

const NEVER = new Promise<never>(() => {});

/** One invocation in a process of its own. Once that is dead, nothing that it started is heard of again. */
export class SimulatedProcess implements Home {
  readonly clock: VirtualClock;
  readonly timers: Clock;
  private alive = true;
  private readonly activities: Activity[] = [];
  /** The user's code around the consumer. */
  private readonly wrappers: Activity;
  private fail: (error: Error) => void = () => {};

  /** It dies unannounced after `stepsToLive` starts, ends, requests and replies, or else just before it responds. */
  constructor(
    private readonly world: World,
    private stepsToLive = Number.POSITIVE_INFINITY,
  ) {
    const { clock } = world;
    this.clock = clock;
    this.timers = { now: () => clock.now(), after: (ms, callback) => clock.after(ms, () => this.alive && callback()) };
    this.wrappers = this.begin();
  }

  readonly host: Host = (consume) => {
    this.world.recorder.consumerSeen = true;
    return consume(this.platform()).finally(this.wrappers.doze());
  };

  invoke(handler: Handler, event: SQSEvent): Promise<unknown> {
    const { clock, timeoutSeconds } = this.world;
    const endsAt = clock.now() + timeoutSeconds * 1000;
    const cancelTimeout = clock.after(timeoutSeconds * 1000, () =>
      this.die(`Lambda timed out after ${timeoutSeconds} s`),
    );
    const { wrappers } = this;

    return new Promise((resolve, reject) => {
      this.fail = reject;
      const context = lambdaContext(() => endsAt - clock.now());
      wrappers
        .run(async () => handler(event, context, () => {}))
        .then(
          (response) => (Number.isFinite(this.stepsToLive) ? this.die('an injected crash') : resolve(response)),
          (error: unknown) => this.die(`the handler threw ${describe(error)}`),
        );
    }).finally(() => {
      cancelTimeout();
      wrappers.end();
    });
  }

  die(why: string): void {
    if (!this.alive) return;
    this.alive = false;
    for (const activity of this.activities) activity.end();
    this.world.recorder.note(`the invocation failed: ${why}`);
    this.fail(new Error(why));
  }

  private step(): boolean {
    if (this.stepsToLive-- <= 0) this.die('an injected crash');
    return this.alive;
  }

  private begin(): Activity {
    const activity = new Activity(this);
    this.activities.push(activity);
    return activity;
  }

  private async job(job: Job, work: () => unknown): Promise<unknown> {
    if (!this.step()) return NEVER;
    const { recorder } = this.world;
    recorder.started(job);
    const activity = this.begin();
    const [result] = await Promise.allSettled([activity.run(async () => work())]);
    activity.end();
    if (this.alive && result.status === 'fulfilled') recorder.returned(job);
    if (!this.step()) return NEVER;
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  }

  private platform(): Platform {
    const { limits, queue, random, recorder } = this.world;
    const services = Promise.resolve(simulatedServices(this.world, () => this.step()));
    return {
      queueName: queue.name,
      limits,
      clock: this.timers,
      connect: () => services,
      random,
      idleMs: () => this.clock.now(),
      print: () => {},
      exit: () => {
        this.die('the handler ended its process');
        throw new Error('exit');
      },
      observer: { job: (job, work) => this.job(job, work), log: (entry) => this.alive && recorder.logged(entry) },
    };
  }
}

function lambdaContext(getRemainingTimeInMillis: () => number): Context {
  const unsupported = (): never => {
    throw new Error("Lambda's callbacks are gone in Node 24. Return a promise from the handler.");
  };
  return {
    getRemainingTimeInMillis,
    functionName: 'simulated',
    functionVersion: '$LATEST',
    invokedFunctionArn: 'arn:aws:lambda:us-east-1:000000000000:function:simulated',
    memoryLimitInMB: '512',
    awsRequestId: 'simulated',
    logGroupName: '/aws/lambda/simulated',
    logStreamName: 'simulated',
    callbackWaitsForEmptyEventLoop: false,
    done: unsupported,
    fail: unsupported,
    succeed: unsupported,
  };
}
