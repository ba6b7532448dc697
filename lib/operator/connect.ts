import { totalIn } from '../sqs/queue-state.js';
import { addressesIn, openTarget } from './aws/target.js';
import { type Listed, toDeadLetter, unexpired } from './dead-letters/listed.js';
import { type Queues, readQueues } from './dead-letters/queues.js';
import { summarise } from './dead-letters/summary.js';
import { view } from './dead-letters/view.js';
import { problemOf, toOperatorError } from './errors.js';
import { matcher } from './filter.js';
import { find } from './find.js';
import { findStuck, groupMatcher, toGroups } from './groups/stuck.js';
import { readEntries } from './history/read.js';
import { Lists } from './lists.js';
import { readMessage } from './message.js';
import { makePlan } from './plan.js';
import { checkFilter, checkGroupFilter, checkHistoryFilter, checkText } from './requests.js';
import { ledgerOf, queuesOf, siteOf } from './site.js';
import { readStatus } from './status.js';
import { iso } from './times.js';
import type { Address, Connection, ConnectOptions, PlanFor, ReadOptions, Request } from './types/index.js';

/** The FifoConsumers of a stack, and of the stacks nested in it. */
export function consumersIn(options: ConnectOptions & { readonly stack: string }): Promise<Address[]> {
  return addressesIn(options).catch((error) => Promise.reject(toOperatorError(error, options.profile)));
}

/** Finds the queue. The connection never prints or prompts, and whatever it throws is an `OperatorError`. */
export async function connect(options: ConnectOptions): Promise<Connection> {
  const rethrow = (error: unknown): Promise<never> => Promise.reject(toOperatorError(error, options?.profile));
  let target = await openTarget(options).catch(rethrow);
  let lists = new Lists();

  /** The SDK keeps credentials that AWS has stopped taking, so after a refusal they are looked up again. */
  function call<T>(read: () => Promise<T>): Promise<T> {
    const again = async (error: unknown): Promise<T> => {
      if (problemOf(error).code !== 'not-signed-in') throw error;
      target = await target.renewed();
      return read();
    };
    return read().catch(again).catch(rethrow);
  }

  async function listed(age: ReadOptions): Promise<{ queues: Queues; asOf: string; letters: Listed[] }> {
    const queues = await readQueues(target.sqs, target.queueUrl);
    const { asOf, items } = await lists.letters(await ledgerOf(target, queues.source), age);
    return { queues, asOf: iso(asOf), letters: unexpired(items, queues.deadLetters) };
  }

  return {
    name: target.name,
    queueUrl: target.queueUrl,
    ledgerTable: target.ledgerTable,

    status: (age = {}) => call(() => readStatus(target, lists, age)),

    groups: (filter = {}, age = {}) =>
      call(async () => {
        checkGroupFilter(filter);
        const { asOf, items } = await lists.stuck(await siteOf(target), age);
        return toGroups(items.map(({ group }) => group).filter(groupMatcher(filter)), asOf);
      }),

    group: (groupId) =>
      call(async () => {
        checkText('The group', groupId);
        return (await findStuck(await siteOf(target), groupId)).group;
      }),

    causes: (age = {}) =>
      call(async () => {
        const { queues, asOf, letters } = await listed(age);
        return { asOf, ...summarise(letters, queues.deadLetters) };
      }),

    deadLetters: (filter = {}, age = {}) =>
      call(async () => {
        checkFilter(filter);
        const matches = matcher(filter);
        const { asOf, letters } = await listed(age);
        return { asOf, letters: letters.filter((letter) => matches(letter.groupId, letter)).map(toDeadLetter) };
      }),

    message: (messageId) =>
      call(async () => {
        checkText('The id', messageId);
        return readMessage(await siteOf(target), messageId);
      }),

    peek: (filter = {}, peekOptions = {}) =>
      call(async () => {
        checkFilter(filter);
        return view(await queuesOf(target), filter, peekOptions);
      }),

    find: (text, findOptions = {}) =>
      call(async () => {
        checkText('The text to find', text);
        const site = await siteOf(target);
        const [stuck, { queues, letters }] = await Promise.all([lists.stuck(site, findOptions), listed(findOptions)]);
        return find(
          site,
          { stuck: stuck.items, letters, deadLettered: totalIn(queues.deadLetters) },
          text,
          findOptions,
        );
      }),

    history: (filter = {}) =>
      call(async () => {
        checkHistoryFilter(filter);
        return readEntries(await ledgerOf(target), filter);
      }),

    plan<Asked extends Request>(request: Asked) {
      const forget = (): void => {
        lists = new Lists();
      };
      return call(() => makePlan(target, request, forget)) as Promise<PlanFor<Asked>>;
    },
  };
}
