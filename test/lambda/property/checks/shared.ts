import { START } from '../../../../lib/testing/virtual-clock.js';

/** A check yields this where its premise is met and there was something to get wrong, and a sentence for each breach. */
export const REACHED = Symbol('reached');

export const LIMITS = ['backstop', 'retention'];
export const EXHAUSTED = ['attempts-exhausted', 'timed-out', 'crashed'];

export const secondsOf = ({ at }) => (Date.parse(at) - START) / 1000;
export const count = (runs, ...steps) => runs.filter(({ step }) => steps.includes(step)).length;
export const ended = (runs, ...steps) => runs.filter((run) => run.ended && steps.includes(run.step));
