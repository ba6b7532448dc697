import { fifoHandler, retryOn } from 'sqs-unjam';
import { z } from 'zod';

class Busy extends Error {}

/** Holds what fails. A message that fails `at-first` stands for a bug that is mended after its two attempts. */
export const handler = fifoHandler(
  async ({ id, record, data: { number, fail } }, { attempt }) => {
    console.log(JSON.stringify({ message: 'shipping', messageId: id, number, attempt, at: Date.now() }));

    const receives = Number(record.attributes.ApproximateReceiveCount);
    if (fail === 'at-first' && receives <= 2) throw new Error(`event ${number} asked to fail`);
    if (fail === 'busy' && attempt === 1) throw new Busy('come back later');
    if (fail === 'crash') process.exit(1);
    if (fail === 'hang') await new Promise(() => setInterval(() => {}, 1000));
  },
  {
    schema: z.object({ number: z.number(), fail: z.enum(['at-first', 'busy', 'crash', 'hang']).optional() }),
    attempts: 2,
    waitSeconds: 2,
    messageTimeoutSeconds: 2,
    whenExhausted: 'hold',
    rules: [retryOn(Busy, { attempts: 2, waitSeconds: 3000 })],
  },
);
