import { realClock } from '../../lambda/core/clock.js';
import { CONTRACT, observe } from '../contract/contract.js';
import { sqs } from './support/clients.js';
import { TARGET } from './target.js';

/** Where LocalStack breaks a rule, what it does instead. A release that mends one fails here, and the entry goes. */
const DEPARTURES: { [rule in keyof typeof CONTRACT]?: readonly [instead: string, observed: unknown] } = {
  "a moved message's deduplication id becomes its message id": [
    'a moved message keeps its deduplication id',
    'original',
  ],
  'a follower that is made visible stays behind its hidden head': [
    'a follower that is made visible overtakes its hidden head',
    ['a2'],
  ],
  "a group's wait ends on time while another group is in flight": [
    "a message in flight prolongs another group's wait",
    [],
  ],
  'a message stays hidden for at most 12 hours from its receive': [
    'a message can stay hidden past 12 hours from its receive',
    ['accepted', 'accepted'],
  ],
  'on a high-throughput queue each group has deduplication ids of its own': [
    'a group forgets a deduplication id when another group uses it',
    ['a1', 'a2', 'b1'],
  ],
  'a message has at most ten attributes': ['a message may have eleven attributes', ['accepted', 'accepted']],
};

for (const [name, rule] of Object.entries(CONTRACT)) {
  const departure = process.env[TARGET] === 'localstack' ? DEPARTURES[name] : undefined;
  const [title, expected] = departure ? [`unlike SQS, ${departure[0]}`, departure[1]] : [name, rule.expected];

  test.concurrent(title, async () => {
    expect(await observe(rule, sqs, realClock)).toEqual(expected);
  });
}
