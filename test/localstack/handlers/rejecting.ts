import { deadLetterOn, fifoHandler } from 'sqs-unjam';

/** Dead-letters each message at once, for one of two causes. */
export const handler = fifoHandler(
  ({ body }) => {
    const number = Number(body.split(' ').at(-1));
    throw new Error(number % 2 ? `card ${number} was declined` : `order ${number} has no stock`);
  },
  { rules: [deadLetterOn(Error)] },
);
