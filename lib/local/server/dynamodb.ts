import { setTimeout } from 'node:timers/promises';
import dynalite from 'dynalite';
import { LEDGER_TABLE } from '../../../lambda/core/ledger.js';
import { CONTENT_TYPE, close, listen, type Reply } from './loopback.js';

/** dynalite wants the parts of a signature, but does not check them. */
const UNSIGNED = {
  authorization: 'AWS4-HMAC-SHA256 Credential=test, SignedHeaders=host, Signature=test',
  'x-amz-date': '20000101T000000Z',
};

export interface DynamoDb {
  handle(action: string, input: object): Promise<Reply>;
  createLedger(table: string): Promise<void>;
  stop(): Promise<void>;
}

/** DynamoDB in memory, from dynalite. */
export async function startDynamoDb(): Promise<DynamoDb> {
  const server = dynalite({ createTableMs: 0 });
  const endpoint = await listen(server);

  async function handle(action: string, input: object): Promise<Reply> {
    const headers = { ...UNSIGNED, 'content-type': CONTENT_TYPE, 'x-amz-target': `DynamoDB_20120810.${action}` };
    const response = await fetch(endpoint, { method: 'POST', headers, body: JSON.stringify(input) });
    return { status: response.status, body: await response.text() };
  }

  async function createLedger(TableName: string): Promise<void> {
    const AttributeName = LEDGER_TABLE.partitionKey;
    const { status, body } = await handle('CreateTable', {
      TableName,
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: [{ AttributeName, AttributeType: 'S' }],
      KeySchema: [{ AttributeName, KeyType: 'HASH' }],
    });
    if (status !== 200) throw new Error(`The local ledger ${TableName} could not be created: ${body}`);
    while ((await handle('DescribeTable', { TableName })).body.includes('"CREATING"')) await setTimeout(5);
  }

  return { handle, createLedger, stop: () => close(server) };
}
