import { readQueue, totalIn } from '../sqs/queue-state.js';
import { consumerState, listMappings } from './aws/mappings.js';
import type { Target } from './aws/target.js';
import { partOf } from './errors.js';
import { outageState } from './groups/outage.js';
import { toGroups } from './groups/stuck.js';
import type { Entry } from './history/entries.js';
import type { Lists } from './lists.js';
import { siteOf } from './site.js';
import { iso } from './times.js';
import { troublesOf } from './troubles.js';
import type { ConsumerState, ReadOptions, Status } from './types/index.js';

const LONGEST = 5;
/** Lambda can take minutes over a change, and dates it by its end. */
const CHANGE_MS = 600_000;

export async function readStatus(target: Target, lists: Lists, options: ReadOptions): Promise<Status> {
  const { sqs, queueUrl, command } = target;
  const queue = await readQueue(sqs, queueUrl);
  const site = siteOf(target, queue);
  const entries = async (): Promise<readonly Entry[]> => (await lists.entries((await site).ports, options)).items;
  const [deadLettered, consumer, outage, listed] = await Promise.all([
    // Those that a listing or a redrive has in flight are dead letters still.
    partOf(queue.redrive ? readQueue(sqs, queue.redrive.url).then(totalIn) : Promise.resolve(null)),
    partOf(listMappings(target.lambda(), queue.arn).then((all) => withWhoPaused(consumerState(all), entries))),
    partOf(site.then(({ ports }) => outageState(ports))),
    partOf(site.then((found) => lists.stuck(found, options))),
  ]);
  const all = listed.value?.items.map(({ group }) => group) ?? [];
  const stuck = listed.problem
    ? listed
    : { value: { ...toGroups(all, listed.value.asOf), groups: all.slice(0, LONGEST), total: all.length } };
  const facts = {
    now: iso(queue.asOf - 500),
    name: queue.name,
    queueUrl,
    deadLetterQueueUrl: queue.redrive?.url ?? null,
    retentionSeconds: queue.retentionSeconds,
    waiting: queue.waiting + queue.delayed,
    inFlight: queue.inFlight,
    ...{ deadLettered, consumer, outage, stuck },
  };
  return { ...facts, troubles: troublesOf(facts, all, command) };
}

/** A pause from the console or by a deploy is in no entry, and must not be put down to whoever paused it last week. */
async function withWhoPaused(state: ConsumerState, entries: () => Promise<readonly Entry[]>): Promise<ConsumerState> {
  if (state.state !== 'paused' || !state.since) return state;
  const last = (await entries().catch(() => [])).find(({ action }) => action === 'pause' || action === 'resume');
  const isThisPause = last?.action === 'pause' && Math.abs(Date.parse(state.since) - Date.parse(last.at)) < CHANGE_MS;
  return isThisPause ? { ...state, by: last.by, note: last.note ?? null } : state;
}
