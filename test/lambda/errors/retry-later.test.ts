import { RetryLater } from 'sqs-unjam';
import { fail, group, story } from '../../support/stories.js';

const dateIn = (seconds) => new Date(Date.now() + seconds * 1000).toUTCString();

test.each([
  ['seconds', () => 120, 120],
  ['a header of seconds', () => '120', 120],
  ['a header that was sent twice', () => '120, 120', 120],
  ['a header with a date', () => dateIn(120), 120],
  ['Number() of a header with a date', () => Number(dateIn(120)), 60],
  ["fetch's missing header", () => null, 60],
  ["axios's missing header", () => undefined, 60],
  ['an empty header', () => '', 60],
  ['a header that makes no sense', () => 'soon', 60],
  ['a date that has passed', () => dateIn(-120), 1],
  ['a difference of times that is negative', () => -2.5, 1],
])('RetryLater of %s waits, and spends no attempt', async (_, wait, seconds) => {
  const act = (run) => run === 1 && fail(new RetryLater(wait()));
  const { waits, of } = await story(group('a', 1), { a1: act }, { attempts: 1 });
  expect({ waits: waits('a1'), fate: of('a1').fate }).toEqual({ waits: [seconds], fate: 'succeeded' });
});
