// Scenarios in which nothing but the user's function fails, and it fails by throwing. There every run can be predicted.
import fc from 'fast-check';
import { messagesOf, OPTIONS, oneOf, QUICK, ROOMY, sometimes } from './parts.js';

const attempts = oneOf(0, 1, 1, 2, 3, 4);
const options = (more) =>
  fc.record({
    ...OPTIONS,
    attempts,
    flaky: fc.record({ attempts, waitSeconds: OPTIONS.waitSeconds }),
    maxAgeSeconds: sometimes(4, oneOf(5, 60)),
    hook: sometimes(3, oneOf('throw')),
    ...more,
  });
const settings = fc.record(ROOMY);
const STEPS = ['throw', 'throw', 'throw', 'flaky', 'flaky', 'discard', 'reject', 'gap'];

/** No outage can be suspected: one group is too few, or the option or a check rules it out. */
export const failures = fc.oneof(
  fc.record({ messages: messagesOf(STEPS, QUICK, { groups: 1 }), options: options(), settings }),
  fc.record({
    messages: messagesOf(STEPS, QUICK),
    options: options({ outage: oneOf('off', 'healthCheck') }),
    settings,
  }),
);

export const healthy = fc.record({ messages: messagesOf([], QUICK), options: options(), settings });
