import { counted } from '../../../lambda/core/text.js';
import type { Moved, MoveOptions } from '../../dead-letters/move.js';
import { explain } from '../explain.js';
import { interruption } from '../interrupt.js';
import { note, progress } from '../output.js';

export type Selection = Pick<MoveOptions, 'group' | 'max' | 'rate'>;

/** Ties a redrive or a drain to the terminal. `verb` is in the past tense. */
export function watched(verb: string, selection: Selection): MoveOptions {
  let told = false;
  return {
    ...selection,
    signal: interruption(),
    onProgress: (moved) => progress(() => `${verb} ${counted(moved, 'dead letter')}`),
    onWait() {
      if (!told) note('Waiting for dead letters that are still in flight, as after a run that was killed…');
      told = true;
    },
  };
}

/** Says what stayed behind and why. It is a failure if any of it should have gone. */
export function noteLeftovers({ groupsLeft, cause }: Moved, advice: Record<'foreign' | 'resume', string>): void {
  const { newer, foreign } = groupsLeft;
  if (newer > 0) note(`Left the dead letters that arrived meanwhile, in ${counted(newer, 'group')}.`);
  if (foreign > 0)
    note(`Left ${counted(foreign, 'group')}: other queues share the dead-letter queue. ${advice.foreign}`);
  if (cause !== undefined) note(explain(cause), `Nothing is lost. ${advice.resume}`);
  if (foreign > 0 || cause !== undefined) process.exitCode ||= 1;
}
