// Reads what the user's code has thrown: its reason, its cause, and whether it names an outage.

export { patternOf } from './cause.js';
export { namesAnOutage } from './outage.js';
export { isAwsThrottle } from './throttle.js';
export {
  causeChain,
  describe,
  errorsIn,
  membersOf,
  orElse,
  property,
  shortened,
  stackFrames,
  textOf,
} from './thrown.js';
