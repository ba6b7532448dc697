import { pause } from '../../lambda/core/clock.js';
import type { Poller } from '../model/poller.js';
import type { Outcome, Wish } from '../operator/groups/instruct.js';
import { instructAll } from '../operator/groups/instruct-all.js';
import { findWaiting, type Head, listWaiting } from '../operator/groups/list.js';
import { dismissOutage } from '../operator/groups/outage.js';
import type { Ports } from '../operator/groups/ports.js';
import type { CheckedStep } from './operator-steps.js';
import { simulatedServices } from './services.js';
import type { World } from './world.js';

/** How one of the operator's steps went. */
export interface StepResult {
  /** When the command returned. Absent if it was killed, or the simulation ended first. */
  readonly endedAtSeconds?: number;
  /** What the command reported of each group. A group that was not waiting is left out. */
  readonly groups: readonly Pick<Outcome, 'groupId' | 'messageId' | 'result'>[];
}

/** Plays the operator with the commands' own code. Its calls to AWS meet no injected faults. */
export class Operator {
  readonly results: StepResult[];
  private readonly unfinished: Set<CheckedStep>;

  constructor(
    private readonly world: World,
    steps: readonly CheckedStep[],
    private readonly poller: Poller,
  ) {
    this.results = steps.map(() => ({ groups: [] }));
    this.unfinished = new Set(steps);
    for (const [index, step] of steps.entries()) {
      world.clock.after(step.atSeconds * 1000, async () => {
        const groups = await this.play(step).catch((error: unknown) => world.clock.fail(error));
        this.results[index] = { endedAtSeconds: world.clock.elapsedSeconds, groups: groups ?? [] };
        this.unfinished.delete(step);
      });
    }
  }

  get isDone(): boolean {
    return this.unfinished.size === 0;
  }

  private async play(step: CheckedStep): Promise<StepResult['groups']> {
    const { action, groupId, body, confirmAfterSeconds = 0 } = step;
    this.world.recorder.note(`the operator runs ${action}${groupId === undefined ? '' : ` on group ${groupId}`}`);
    const ports = this.ports(step);
    if (action === 'retry' || action === 'skip') {
      const found = groupId === undefined ? await listWaiting(ports) : [await findWaiting(ports, groupId)];
      await pause(ports.clock, confirmAfterSeconds * 1000);
      return this.instruct(
        ports,
        found.filter((head) => head !== undefined),
        { action, body },
      );
    }
    if (action === 'dismiss-outage' && (await dismissOutage(ports))) {
      const spared = (await listWaiting(ports)).filter(({ wait }) => wait.state === 'spared');
      return this.instruct(ports, spared, { action: 'retry' });
    }
    if (action === 'resume') this.poller.resume();
    if (action === 'pause') void this.poller.stop();
    return [];
  }

  private async instruct(ports: Ports, heads: readonly Head[], wish: Wish): Promise<StepResult['groups']> {
    const after = ({ groupId, messageId, result }: Outcome): StepResult['groups'][number] => {
      this.world.recorder.note(`the operator's ${wish.action} of group ${groupId}: ${result}`);
      return { groupId, messageId, result };
    };
    const { results, cause } = await instructAll(ports, heads, wish, { after });
    if (cause) throw cause;
    return results;
  }

  private ports(step: CheckedStep): Ports {
    const { clock, ledger, queue, recorder } = this.world;
    // A call is two steps: its request and its reply.
    let stepsToLive = 2 * (step.killAfterCalls ?? Number.POSITIVE_INFINITY);
    const isAlive = (): boolean => {
      if (stepsToLive-- > 0) return true;
      if (this.unfinished.delete(step)) recorder.note(`the operator's ${step.action} is killed`);
      return false;
    };
    const query: Ports['index']['query'] = async (list, groupId) =>
      [...ledger.values()].filter(
        ({ listing }) => listing?.list === list && listing.groupId === (groupId ?? listing.groupId),
      );
    return {
      ...simulatedServices(this.world, isAlive, () => undefined),
      queueName: queue.name,
      clock,
      index: { query },
    };
  }
}
