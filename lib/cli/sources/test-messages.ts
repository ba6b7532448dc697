import type { OutgoingMessage } from '../../producer/index.js';
import type { Source } from './source.js';

export interface TestOptions {
  readonly count?: number;
  readonly groups?: number;
  readonly poison?: readonly number[];
}

/** Numbered messages for the example handler, dealt to the groups in turn. */
export function testSource({ count = 10, groups = 1, poison = [] }: TestOptions): Source {
  const beyond = poison.find((number) => number > count);
  if (beyond) throw new Error(`--poison is ${beyond}, but the messages are numbered 1 to ${count}. Raise --count.`);
  const poisoned = new Set(poison);

  function* messages(): Generator<OutgoingMessage> {
    for (let number = 1; number <= count; number++) {
      const body = { number, fail: poisoned.has(number) ? 'always' : undefined };
      yield { groupId: `group-${((number - 1) % groups) + 1}`, body };
    }
  }

  return {
    messages: messages(),
    count,
    // Each run has the bodies of the last, which the queue would otherwise drop.
    contentBasedDeduplication: false,
    ended: async () => ({ advice: [] }),
  };
}
