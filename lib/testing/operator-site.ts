import { SQS } from '../../lambda/core/sqs.js';
import { withoutVerdict } from '../../lambda/core/verdict.js';
import type { ReceivedMessage } from '../model/message.js';
import { type Content, commandsFor, type ParkedLetters, type Ports, type Site } from '../operator/portable.js';
import { simulatedServices } from './services.js';
import type { World } from './world.js';

const LEASE_SECONDS = 15;

/**
 * The simulated world, as the operator's library sees it. `isAlive` is asked before each request and each reply, and a
 * command that is not alive gets no further.
 */
export function simulatedSite(world: World, isAlive: () => boolean, isPaused: () => boolean): Site {
  const { clock, ledger, queue, limits } = world;
  const query: Ports['index']['query'] = async (list, groupId) =>
    [...ledger.values()].filter(
      ({ listing }) => listing?.list === list && listing.groupId === (groupId ?? listing.groupId),
    );
  const { visible, inFlight } = queue.counts();
  return {
    ports: { ...simulatedServices(world, isAlive, () => undefined), queueName: queue.name, clock, index: { query } },
    retentionSeconds: limits.retentionSeconds,
    maxReceiveCount: limits.maxReceiveCount,
    inQueue: visible + inFlight,
    letters: simulatedLetters(world, isAlive),
    command: commandsFor([]),
    whyIdle: async () => (isPaused() ? 'The consumer is paused' : undefined),
  };
}

function simulatedLetters({ queue, deadLetterQueue }: World, isAlive: () => boolean): ParkedLetters {
  const call = <T>(effect: () => T): Promise<T> =>
    new Promise((resolve) => {
      if (!isAlive()) return;
      const result = effect();
      if (isAlive()) resolve(result);
    });

  /** Gives `use` the first ten letters of a group, and releases all that it does not delete. */
  function withFront<T>(
    groupId: string,
    use: (letters: ReceivedMessage[], remove: (letter: ReceivedMessage) => void) => T,
  ): T {
    const leased = new Set<ReceivedMessage>();
    const receive = (): ReceivedMessage[] => deadLetterQueue.receive(SQS.batchEntries, LEASE_SECONDS);
    for (let batch = receive(); batch.length > 0; batch = receive()) for (const letter of batch) leased.add(letter);
    const front = [...leased].filter((letter) => letter.groupId === groupId);
    const result = use(front, (letter) => leased.delete(letter) && deadLetterQueue.delete(letter.receiptHandle));
    for (const { receiptHandle } of leased) deadLetterQueue.changeVisibility(receiptHandle, 0);
    return result;
  }
  const contentOf = ({ body, attributes }: ReceivedMessage): Content => ({
    body,
    attributes: withoutVerdict(attributes),
  });

  return {
    retentionSeconds: async () => deadLetterQueue.settings.retentionSeconds,
    // The handler and SQS both make a message's id the deduplication id of its letter.
    look: ({ groupId, messageId }) =>
      call(() =>
        withFront(groupId, (front) => {
          const ids = front.map(({ deduplicationId }) => deduplicationId);
          const letter = front[ids.indexOf(messageId)];
          return { ids, content: letter && contentOf(letter) };
        }),
      ),
    send: (message) => call(() => queue.send(message).id),
    async redriveFollowers({ groupId, replaced, ahead, earlier, since }) {
      const moveSome = (front: ReceivedMessage[], remove: (letter: ReceivedMessage) => void): boolean => {
        const later = front.filter((one) => (ahead ? !ahead.includes(one.deduplicationId) : one.sentAt >= since));
        const parked = later.filter(({ deduplicationId }) => !earlier.includes(deduplicationId));
        for (const letter of parked) {
          const copy = { groupId, ...contentOf(letter), deduplicationId: `redrive-${letter.deduplicationId}` };
          if (!replaced.includes(letter.deduplicationId)) queue.send(copy);
          remove(letter);
        }
        if (parked.length === 0 && front.length === SQS.batchEntries)
          throw new Error('Ten older letters hide the rest.');
        return parked.length > 0;
      };
      while (await call(() => withFront(groupId, moveSome)));
    },
  };
}
