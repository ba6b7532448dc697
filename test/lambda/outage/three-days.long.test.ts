import { elapsedSeconds } from 'sqs-unjam/testing';
import { DAY, downUntil, HOUR, strays, traffic } from '../../support/outages.js';
import { story } from '../../support/stories.js';

test('stray successes break nothing for 30 groups that a check finds down for three days', async () => {
  const options = { outage: { healthCheck: () => elapsedSeconds() >= 3 * DAY } };
  const { dead } = await story([...traffic(30, 30), ...strays(5, 11 * HOUR)], downUntil(3 * DAY), options);
  expect(dead).toEqual([]);
});
