import { groupTable } from '../../../lib/cli/groups/describe.js';
import { span } from '../../../lib/operator/times.js';

test.each([
  [-5, '0s'],
  [45.9, '45s'],
  [725, '12m 5s'],
  [3_605, '1h'],
  [878_500, '10d 4h'],
])('%d seconds read as %s', (seconds, text) => expect(span(seconds * 1000)).toBe(text));

test('in a narrow terminal an error goes below its groups, once, and no line overflows', () => {
  const wait = { state: 'spared', attempt: 5, attempts: 5, followers: 0, since: '1970-01-01', nextRun: '1970-01-01' };
  const groups = ['down', 'down', 'long '.repeat(99)].map((error, id) => ({
    groupId: `g${id}`,
    ...wait,
    error,
  }));
  const { isTTY, columns } = process.stdout;
  Object.assign(process.stdout, { isTTY: true, columns: 80 });
  const lines = groupTable(groups as never, 0);
  Object.assign(process.stdout, { isTTY, columns });

  expect(lines.map((line) => line.trim().split(' ')[0])).toEqual(['GROUP', 'g0', 'g1', 'down', 'g2', 'long', 'long']);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
});
