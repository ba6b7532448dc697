import { fifoHandler, RetryLater } from 'sqs-unjam';
import { loggingBatches, ship } from './shipping.js';

/** An order that fails `in-the-new-code` stands for a reason to go back. */
export const handler = loggingBatches(
  fifoHandler(
    ({ record, body }, { attempt }) => {
      ship(record, attempt);
      if (JSON.parse(body).fail === 'in-the-new-code') throw new RetryLater(3_000);
    },
    { attempts: 3, waitSeconds: 1 },
  ),
);
