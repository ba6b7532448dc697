/**
 * The ways in which an AWS call is made to go wrong, in the simulator and on the local server alike. `fail-in-part`
 * refuses some entries of a batch; `lose-reply` takes effect and reports an error; `land-late` takes effect seconds
 * later and never replies.
 */
export const AWS_FAULTS = ['fail', 'throttle', 'hang', 'fail-in-part', 'lose-reply', 'land-late'] as const;

export type AwsFault = (typeof AWS_FAULTS)[number];
