import { randomUUID } from 'node:crypto';
import type { FifoQueue } from '../../model/fifo-queue.js';
import { type Invoke, type Poller, startPoller } from '../../model/poller.js';
import type { StackSettings } from '../../model/stack-settings.js';

/** Lambda takes up to a minute or so. This is long enough for a caller to see the state between. */
const TRANSITION_MS = 1_000;

export type MappingState = 'Enabled' | 'Disabling' | 'Disabled' | 'Enabling';

export interface MappingOptions {
  readonly queue: FifoQueue;
  readonly invoke: Invoke;
  readonly settings: StackSettings;
  /** The function's variables, as the Lambda API shows them. */
  readonly variables?: Readonly<Record<string, string>>;
  readonly onState?: (state: MappingState) => void;
}

/** An event source mapping: a poller that can be turned off and on. It polls on until it is `Disabled`. */
export class Mapping {
  readonly id = randomUUID();
  state: MappingState = 'Enabled';
  modifiedAt: number;
  private poller: Poller | undefined;
  private cancelTransition: (() => void) | undefined;

  constructor(readonly options: MappingOptions) {
    this.modifiedAt = options.queue.clock.now();
    this.poll();
  }

  get isChanging(): boolean {
    return this.state === 'Disabling' || this.state === 'Enabling';
  }

  setEnabled(enabled: boolean): void {
    const target = enabled ? 'Enabled' : 'Disabled';
    if (this.state === target) return;
    const { clock } = this.options.queue;
    this.modifiedAt = clock.now();
    this.state = enabled ? 'Enabling' : 'Disabling';
    this.cancelTransition = clock.after(TRANSITION_MS, () => {
      if (enabled) this.poll();
      else this.stop();
      this.state = target;
      this.options.onState?.(target);
    });
  }

  /** Receives nothing more. Invocations under way run to their end. */
  stop(): void {
    this.cancelTransition?.();
    void this.poller?.stop();
  }

  private poll(): void {
    const { queue, invoke, settings } = this.options;
    this.poller = startPoller({ queue, invoke, batchSize: settings.batchSize, concurrency: settings.maxConcurrency });
  }
}
