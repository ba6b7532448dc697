import { deadLetterOn, fifoHandler, holdOn } from 'sqs-unjam';

class Hopeless extends Error {}
class Gap extends Error {}

/** Dead-letters, holds or meets an outage, as each order asks. It uses only what 0.2.0 has. */
export const handler = fifoHandler(
  async ({ id, body, record }, { attempt, spared }) => {
    const { number, fail } = JSON.parse(body);
    console.log(JSON.stringify({ message: 'shipping', messageId: id, number, attempt }));

    // A later receive can pass without a run, if the ledger is slow. The first one under 0.2.0 reads nothing, and cannot.
    const isFirstReceive = record.attributes.ApproximateReceiveCount === '1';
    if (fail === 'hopeless') throw new Hopeless(`order ${number} cannot be shipped`);
    if (fail === 'gap' && isFirstReceive) throw new Gap(`the order before ${number} is missing`);
    if (fail === 'outage' && spared < 2) throw Object.assign(new Error('connect'), { code: 'ECONNREFUSED' });
  },
  { attempts: 3, waitSeconds: 1, rules: [deadLetterOn(Hopeless), holdOn(Gap)] },
);
