import { elapsedSeconds, scriptOutage } from 'sqs-unjam/testing';
import { fail, range, story } from './stories.js';

export const MINUTE = 60;
export const HOUR = 3_600;
export const DAY = 24 * HOUR;
export const PLAIN = new Error('it is down');

/** `OUTAGE_SEEDS=100 npx jest outage` tries more seeds than the usual one, and a larger `busy` queue. */
export const SEEDS = range(Number(process.env.OUTAGE_SEEDS ?? 1));

/** `count` messages dealt to the groups in turn, one every `gap` seconds. Bodies are `g0-1`, `g1-1`, `g0-2`, … */
export const traffic = (count, groups, gap = 0, from = 0) =>
  range(count).map((number) => {
    const groupId = `g${(number - 1) % groups}`;
    return { groupId, body: `${groupId}-${Math.ceil(number / groups)}`, atSeconds: from + (number - 1) * gap };
  });

/** Messages that always succeed, each in a group of its own. */
export const strays = (count, gap, from = gap) =>
  range(count).map((n) => ({ groupId: `ok${n}`, body: 'ok', atSeconds: from + (n - 1) * gap }));

/** Acts for a story in which all but the strays fail until then. */
export const downUntil = (seconds, error = PLAIN) => ({
  ok() {},
  any: () => elapsedSeconds() < seconds && fail(error),
});

/** Twenty messages in each of 8 groups, or of 50 in a long search. */
export const busy = (gap = 0) => (process.env.OUTAGE_SEEDS ? traffic(1_000, 50, gap) : traffic(160, 8, gap));

/** Every run calls a dependency that is down as `script` says. The bodies in `poisons` fail in any case. */
export async function outage(messages, script, { poisons = [], ...options } = {}, settings = {}) {
  const dependency = scriptOutage(script);
  const any = async (_, { signal }, { body }) => {
    await dependency(signal);
    if (poisons.includes(body)) fail(new Error('poison'));
  };
  return story(messages, { any }, options, settings);
}

/** What finished did so in the order sent, group by group. A repeat after a crash is allowed. */
export function expectInOrder({ finished, messages }) {
  const done = [...new Set(finished)];
  const sent = messages.filter(({ fate }) => fate === 'succeeded').map(({ body }) => body);
  const byGroup = (bodies) => bodies.toSorted((a, b) => a.split('-')[0].localeCompare(b.split('-')[0]));
  expect(byGroup(done)).toEqual(byGroup(sent));
}
