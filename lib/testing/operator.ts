import { pause } from '../../lambda/core/clock.js';
import type { Poller } from '../model/poller.js';
import {
  checkJson,
  type Draft,
  draftDismissal,
  draftGroups,
  type GroupResult,
  type GroupsResult,
  OperatorError,
  type Run,
  type Site,
} from '../operator/portable.js';
import { simulatedSite } from './operator-site.js';
import type { CheckedStep } from './operator-steps.js';
import type { World } from './world.js';

/** How one of the operator's steps went. */
export interface StepResult {
  /** When the command returned. Absent if it was killed, or the simulation ended first. */
  readonly endedAtSeconds?: number;
  /** What the command reported of each group. A group that was not waiting is left out. */
  readonly groups: readonly Pick<GroupResult, 'groupId' | 'messageId' | 'result'>[];
}

const UNWATCHED: Run = { signal: new AbortController().signal, onProgress() {}, onNotice() {} };

/** Plays the operator with the library that the commands use. Its calls to AWS meet no injected faults. */
export class Operator {
  readonly results: StepResult[];
  private readonly unfinished: Set<CheckedStep>;
  private isPaused = false;

  constructor(
    private readonly world: World,
    steps: readonly CheckedStep[],
    private readonly poller: Poller,
  ) {
    this.results = steps.map(() => ({ groups: [] }));
    this.unfinished = new Set(steps);
    for (const [index, step] of steps.entries()) {
      world.clock.after(step.atSeconds * 1000, async () => {
        const groups = await this.play(step).catch((error: unknown) => this.onError(step, error));
        this.results[index] = { endedAtSeconds: world.clock.elapsedSeconds, groups };
        this.unfinished.delete(step);
      });
    }
  }

  get isDone(): boolean {
    return this.unfinished.size === 0;
  }

  private async play(step: CheckedStep): Promise<StepResult['groups']> {
    const { action, groupId, body } = step;
    this.world.recorder.note(`the operator runs ${action}${groupId === undefined ? '' : ` on group ${groupId}`}`);
    if (action === 'retry' || action === 'skip') {
      const which = groupId === undefined ? { filter: {} } : { groups: [groupId] };
      // A test may mean its body to be invalid.
      const force = body !== undefined && checkJson(body) !== undefined;
      return this.apply(step, await draftGroups(this.site(step), { action, ...which, body, force }));
    }
    if (action === 'dismiss-outage') return this.apply(step, await draftDismissal(this.site(step), { action }));
    if (action === 'purge') this.world.queue.purge();
    else this.isPaused = action === 'pause';
    if (action === 'resume') this.poller.resume();
    if (action === 'pause') void this.poller.stop();
    return [];
  }

  private async apply(step: CheckedStep, draft: Draft<GroupsResult>): Promise<StepResult['groups']> {
    const { clock, recorder } = this.world;
    await pause(clock, (step.confirmAfterSeconds ?? 0) * 1000);
    const { groups, problem } = (await draft.carryOut(UNWATCHED)).result;
    if (problem) throw new Error(problem.message);
    return groups.map(({ groupId, messageId, result }) => {
      recorder.note(`the operator's ${step.action} of group ${groupId}: ${result}`);
      return { groupId, messageId, result };
    });
  }

  /** A command that refuses, as for a group that does not wait, is part of the story. Any other error is a fault. */
  private onError({ action }: CheckedStep, error: unknown): [] {
    if (error instanceof OperatorError) {
      this.world.recorder.note(`the operator's ${action} is refused: ${error.message.split('\n')[0]}`);
    } else this.world.clock.fail(error);
    return [];
  }

  private site(step: CheckedStep): Site {
    // A call is two steps: its request and its reply.
    let stepsToLive = 2 * (step.killAfterCalls ?? Number.POSITIVE_INFINITY);
    const isAlive = (): boolean => {
      if (stepsToLive-- > 0) return true;
      if (this.unfinished.delete(step)) this.world.recorder.note(`the operator's ${step.action} is killed`);
      return false;
    };
    return simulatedSite(this.world, isAlive, () => this.isPaused);
  }
}
