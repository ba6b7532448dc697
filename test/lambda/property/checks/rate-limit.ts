// The promise of `maxRunsPerSecond`, by the calls that the function itself saw.
import { shareOfRate, stretchOverRate } from '../../../support/rates.js';
import { isNearRetention } from '../facts.js';
import { REACHED } from './shared.js';

/** The promise leaves out a message's last receive, before the backstop or before it expires. */
const mayBeLast = (settings, { receives, ageSeconds }) =>
  receives >= settings.maxReceiveCount || isNearRetention(settings, ageSeconds);

export const RATE_LIMIT = {
  *'never over the rate'({ settings }, { calls, log }) {
    const { maxRunsPerSecond: rate } = settings;
    if (!rate) return;
    if (log.some(({ cause }) => cause === 'no-slot')) yield REACHED;
    const warnedOf = log.filter(({ message }) => message.includes('without a slot')).map(({ messageId }) => messageId);
    const promised = calls.filter((call) => !(mayBeLast(settings, call) && warnedOf.includes(call.messageId)));
    const times = promised.map(({ atSeconds }) => atSeconds);
    const stretch = stretchOverRate(times, rate);
    if (stretch) yield `at a rate of ${rate} there were ${stretch}`;
  },

  /** A group runs one message at a time, so the last few groups of a backlog cannot fill the rate. */
  *'a backlog uses the rate'({ settings: { maxRunsPerSecond: rate }, groupsToFillRate }, { runs }) {
    if (!groupsToFillRate) return;
    yield REACHED;
    const lastStartOf = new Map(runs.map(({ group, startedAt }) => [group, startedAt]));
    const until = [...lastStartOf.values()].sort((a, b) => b - a)[groupsToFillRate - 1];
    const times = runs.map(({ startedAt }) => startedAt).filter((at) => at <= until);
    const share = shareOfRate(times, rate);
    if (share < 0.8) yield `it used ${share} of the rate`;
  },
};
