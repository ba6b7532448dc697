import { DynamoDBClient, paginateScan } from '@aws-sdk/client-dynamodb';
import { connect } from 'sqs-unjam/operator';
import { LEDGER, runOn } from '../cli/in-process.js';
import { useOperating } from '../cli/operating.js';

export const HOLD = { whenExhausted: 'hold', attempts: 1, outage: false };

/** `useOperating`, with the library beside the command. `run` moves the clock until a call has ended. */
export function useLibrary() {
  const { local, clock, setUp: setUpOperating } = useOperating();
  const run = (promise) => runOn(clock, promise);

  function setUp(options = HOLD as object, settings = {}) {
    const stage = setUpOperating(options, LEDGER, settings);
    const open = (others = {}) => connect({ queueUrl: stage.queueUrl, ledgerTable: LEDGER, ...others });
    const apply = async (queue, request) => run((await run(queue.plan(request))).apply());
    return { ...stage, open, apply };
  }

  /** All that the table holds, as one text. */
  async function wholeLedger() {
    const client = new DynamoDBClient({ endpoint: local.server.endpoint });
    const items = [];
    for await (const { Items } of paginateScan({ client }, { TableName: LEDGER })) items.push(...Items);
    return JSON.stringify(items);
  }
  return { local, clock, run, setUp, wholeLedger };
}
