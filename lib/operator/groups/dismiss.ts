import { counted } from '../../../lambda/core/text.js';
import type { Draft } from '../draft.js';
import { inWords, OperatorError, partOf } from '../errors.js';
import { iso, span } from '../times.js';
import type { DismissRequest, GroupsResult } from '../types/index.js';
import { carryOutAll } from './carry-out.js';
import { dismissOutage, outageState } from './outage.js';
import type { Site } from './ports.js';
import { listStuck } from './stuck.js';

const EFFECT =
  'Once it is dismissed, nothing is spared for patienceSeconds, an hour by default. Each message that spends its ' +
  'attempts is then dead-lettered or held, so if a service is really down, healthy messages go too.';

const NO_GROUPS: GroupsResult = { ending: 'done', count: 0, summary: [], notes: [], groups: [], unfinished: 0 };

/** The `count` of its result is 1 if it ended an outage, or the sparing of some groups. */
export async function draftDismissal(site: Site, { rate }: DismissRequest): Promise<Draft<GroupsResult>> {
  const { ports } = site;
  const { queueName, clock } = ports;
  // The dismissal stands without the groups, as it must on a table that has no index.
  const [outage, listed] = await Promise.all([outageState(ports), partOf(listStuck(site))]);
  const spared = listed.value?.map(({ group }) => group).filter(({ state }) => state === 'spared') ?? [];
  const isEmpty = !outage && spared.length === 0;
  const none = [`There is no outage on ${queueName}, so nothing was changed.`];
  const found = outage
    ? `${queueName} has had an outage for ${span(clock.now() - Date.parse(outage.since))}: ${outage.why}.`
    : `${queueName} has ${counted(spared.length, 'group')} spared by an error that names an outage.`;
  const summary = isEmpty ? none : [found, `The error is ${(outage ?? spared[0])?.error}`, EFFECT];
  const unwoken = listed.problem
    ? [`The spared messages were not woken, so each runs when its wait ends. ${inWords(listed.problem)}`]
    : [];

  return {
    shown: { asOf: iso(clock.now()), isEmpty, summary, outage, groups: spared },
    async carryOut(run) {
      if (run.signal.aborted)
        return { result: { ...NO_GROUPS, ending: 'stopped', summary: ['Nothing was dismissed.'] }, touched: [] };
      const current = isEmpty ? null : await outageState(ports);
      if (current && current.since !== outage?.since) {
        throw new OperatorError('stale', 'An outage has begun that this plan did not show. Nothing was changed.');
      }
      const ended = isEmpty ? undefined : await dismissOutage(ports, spared.length > 0);
      if (!ended && spared.length === 0) return { result: { ...NO_GROUPS, summary: none }, touched: [] };
      if (spared.length > 0) run.onNotice(`The outage is dismissed. Waking ${counted(spared.length, 'spared group')}…`);
      const { result, touched } = await carryOutAll(site, spared, { action: 'retry', rate }, run);
      const words = {
        summary: [`Dismissed the outage on ${queueName}.`, ...result.summary],
        notes: [...result.notes, ...unwoken],
      };
      return { result: { ...result, ...words, ending: 'done', count: 1 }, touched };
    },
  };
}
