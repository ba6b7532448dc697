import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import dynalite from 'dynalite';
import { LEDGER_INDEX, LEDGER_TABLE } from '../../../lambda/core/ledger.js';
import type { CallInput } from './calls.js';
import { close, listen } from './loopback.js';
import { CONTENT_TYPE, failure, type Reply, WAY_OUT } from './replies.js';

/** dynalite wants the parts of a signature, but does not check them. */
const UNSIGNED = {
  authorization: 'AWS4-HMAC-SHA256 Credential=test, SignedHeaders=host, Signature=test',
  'x-amz-date': '20000101T000000Z',
};

const TABLE_KEYS = [{ AttributeName: LEDGER_TABLE.partitionKey, KeyType: 'HASH' }];
const INDEX = {
  IndexName: LEDGER_INDEX.name,
  KeySchema: [
    { AttributeName: LEDGER_INDEX.partitionKey, KeyType: 'HASH' },
    { AttributeName: LEDGER_INDEX.sortKey, KeyType: 'RANGE' },
  ],
  Projection: { ProjectionType: 'ALL' },
};

export interface DynamoDb {
  /** Whether the call is about a ledger. */
  owns(input: CallInput): boolean;
  handle(action: string, input: object): Promise<Reply>;
  /** `indexed: false` gives the table of a stack from before 0.2.0. */
  createLedger(table: string, options?: { readonly indexed?: boolean }): Promise<void>;
  stop(): Promise<void>;
}

/** DynamoDB in memory, from dynalite. */
export async function startDynamoDb(): Promise<DynamoDb> {
  const server = dynalite({ createTableMs: 0 });
  const endpoint = await listen(server);
  const ledgers = new Set<unknown>();

  const underWay = new Set<Promise<Reply>>();
  let isStopping = false;

  function handle(action: string, input: object): Promise<Reply> {
    if (isStopping) return Promise.resolve(failure(503, 'ServiceUnavailable', 'The local DynamoDB has stopped.'));
    const reply: Promise<Reply> = pass(action, input).finally(() => underWay.delete(reply));
    underWay.add(reply);
    return reply;
  }

  /** A call that dynalite is still working on when it closes its store would end the process with an uncaught error. */
  async function stop(): Promise<void> {
    isStopping = true;
    await Promise.allSettled(underWay);
    await close(server);
  }

  async function pass(action: string, input: object): Promise<Reply> {
    const headers = { ...UNSIGNED, 'content-type': CONTENT_TYPE, 'x-amz-target': `DynamoDB_20120810.${action}` };
    // Not fetch, which takes longer than the call itself.
    const call = request(endpoint, { method: 'POST', headers }).end(JSON.stringify(input));
    const [response] = (await once(call, 'response')) as [IncomingMessage];
    const [status, body] = [response.statusCode ?? 500, await text(response)];
    const code = status === 200 ? undefined : /#(UnknownOperation|ResourceNotFound)Exception/.exec(body)?.[0].slice(1);
    if (!code) return { status, body };
    const lacks = code.startsWith('Unknown') ? `does not support ${action}` : 'has no such table or index';
    return failure(400, code, `The local DynamoDB ${lacks}. ${WAY_OUT}`);
  }

  async function createLedger(TableName: string, { indexed = true } = {}): Promise<void> {
    const keys = [...TABLE_KEYS, ...(indexed ? INDEX.KeySchema : [])];
    const { status, body } = await handle('CreateTable', {
      TableName,
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: keys.map(({ AttributeName }) => ({ AttributeName, AttributeType: 'S' })),
      KeySchema: TABLE_KEYS,
      ...(indexed && { GlobalSecondaryIndexes: [INDEX] }),
    });
    if (status !== 200) throw new Error(`The local ledger ${TableName} could not be created: ${body}`);
    while ((await handle('DescribeTable', { TableName })).body.includes('"CREATING"')) await setTimeout(5);
    ledgers.add(TableName);
  }

  const owns = ({ TableName, RequestItems }: CallInput): boolean =>
    [TableName, ...Object.keys(RequestItems ?? {})].some((name) => ledgers.has(name));

  return { owns, handle, createLedger, stop };
}
