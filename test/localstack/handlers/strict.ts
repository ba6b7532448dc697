import { fifoHandler, retryOn } from 'sqs-unjam';
import { z } from 'zod';

class Busy extends Error {}

/** Holds what fails. A message that meets the `bug` fails until the function has the variable BUG_IS_FIXED. */
export const handler = fifoHandler(
  async ({ id, data: { number, fail } }, { attempt }) => {
    console.log(JSON.stringify({ message: 'shipping', messageId: id, number, attempt, at: Date.now() }));

    const meetsBug = fail === 'bug' && !process.env.BUG_IS_FIXED;
    if (meetsBug || fail === 'always') throw new Error(`event ${number} asked to fail`);
    if (fail === 'busy' && attempt === 1) throw new Busy('come back later');
    if (fail === 'crash') process.exit(1);
    if (fail === 'hang') await new Promise(() => setInterval(() => {}, 1000));
  },
  {
    schema: z.object({ number: z.number(), fail: z.enum(['always', 'bug', 'busy', 'crash', 'hang']).optional() }),
    attempts: 2,
    waitSeconds: 2,
    messageTimeoutSeconds: 2,
    whenExhausted: 'hold',
    rules: [retryOn(Busy, { attempts: 2, waitSeconds: 3000 })],
  },
);
