import { fifoHandler, RetryLater } from 'sqs-unjam';

export const handler = fifoHandler(
  ({ body }) => {
    if (body === 'gap') throw new Error('event 41 is missing');
    if (body === 'busy') throw new RetryLater(600);
  },
  { whenExhausted: 'hold', attempts: 2, waitSeconds: 1 },
);
