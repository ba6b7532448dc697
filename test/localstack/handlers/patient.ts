import { deadLetterOn, fifoHandler } from 'sqs-unjam';

class Hopeless extends Error {}

/** Waits long after a first attempt, which leaves a test time to act. It uses only what the first release has. */
export const handler = fifoHandler(
  async (message, { attempt }) => {
    const { number, fail } = JSON.parse(message.body);
    console.log(JSON.stringify({ message: 'shipping', messageId: message.id, number, attempt }));

    if (fail === 'hopeless') throw new Hopeless(`order ${number} cannot be shipped`);
    if (fail === 'always') throw new Error(`order ${number} asked to fail`);
  },
  { attempts: 3, waitSeconds: (attempt) => (attempt === 1 ? 60 : 1), rules: [deadLetterOn(Hopeless)] },
);
