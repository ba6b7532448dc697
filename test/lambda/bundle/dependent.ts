import { writeSync } from 'node:fs';
import { fifoHandler } from 'sqs-unjam';

const { how, from, until, flakyUntil } = JSON.parse(process.env.OUTAGE);
const say = (what, name) => writeSync(1, `${JSON.stringify({ [what]: name, pid: process.pid })}\n`);
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** Default options, and a dependency that is down for a time. A body tells when it was sent, which gives the time. */
export const handler = fifoHandler(async ({ body, record }) => {
  const { name, atSeconds, isAffected, isPoison, unluckyRuns } = JSON.parse(body);
  say('started', name);
  await sleep(0.1);
  const seconds = atSeconds + (Date.now() - record.attributes.SentTimestamp) / 1000;

  if (isAffected && seconds >= from && seconds < until) {
    if (how === 'hang') await sleep(3_600);
    if (how === 'crash') process.exit(1);
    if (how === 'refuse') throw Object.assign(new Error('connect ECONNREFUSED'), { code: 'ECONNREFUSED' });
    throw new Error('it failed');
  }
  const isUnlucky = unluckyRuns[record.attributes.ApproximateReceiveCount % unluckyRuns.length];
  if (isPoison || (seconds >= until && seconds < flakyUntil && isUnlucky)) throw new Error('it failed');
  say('finished', name);
});
