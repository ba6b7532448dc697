import { deadLetterOn, fifoHandler, holdOn } from 'sqs-unjam';

class Hopeless extends Error {}
class Gap extends Error {}

/** Dead-letters, holds or meets an outage, as each order asks. It uses only what 0.2.0 has. */
export const handler = fifoHandler(
  async ({ id, body, record }, { attempt }) => {
    const { number, fail } = JSON.parse(body);
    console.log(JSON.stringify({ message: 'shipping', messageId: id, number, attempt }));

    const receives = Number(record.attributes.ApproximateReceiveCount);
    if (fail === 'hopeless') throw new Hopeless(`order ${number} cannot be shipped`);
    if (fail === 'gap' && receives === 1) throw new Gap(`the order before ${number} is missing`);
    if (fail === 'outage' && receives <= 4) throw Object.assign(new Error('connect'), { code: 'ECONNREFUSED' });
  },
  { attempts: 3, waitSeconds: 1, rules: [deadLetterOn(Hopeless), holdOn(Gap)] },
);
