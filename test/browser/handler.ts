import { existsSync } from 'node:fs';
import { fifoHandler, holdOn } from 'sqs-unjam';

class Unusable extends Error {}

/** A body with `hold` is held until the file that REPAIRED names exists. One with `down` meets an outage. */
export const handler = fifoHandler(
  ({ body }) => {
    if (body.includes('hold') && !existsSync(process.env.REPAIRED)) throw new Unusable(`cannot apply ${body}`);
    if (body.includes('down')) throw Object.assign(new Error('connect ECONNREFUSED'), { code: 'ECONNREFUSED' });
    console.log(JSON.stringify({ ran: body }));
  },
  { attempts: 2, waitSeconds: 1, rules: [holdOn(Unusable)] },
);
