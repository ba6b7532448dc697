// The part of the library that needs no SDK, for the simulator. It runs on a `Site`, which `connect` makes of AWS.

export { commandsFor } from './command-line.js';
export type { Draft, Run } from './draft.js';
export { OperatorError } from './errors.js';
export { draftDismissal } from './groups/dismiss.js';
export { draftGroups } from './groups/plan.js';
export type { Content, ParkedLetters, Ports, Site } from './groups/ports.js';
export { checkJson } from './mend.js';
export type * from './types/index.js';
