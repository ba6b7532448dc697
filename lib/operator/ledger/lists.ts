import { type DynamoDBClient, paginateQuery, UpdateItemCommand } from '@aws-sdk/client-dynamodb';
import { toRow } from '../../../lambda/aws/table.js';
import { LEDGER_INDEX, LEDGER_TABLE, type List, listKey, listKeys, type Row } from '../../../lambda/core/ledger.js';

/** The ledger's table, as a command reaches it. */
export interface LedgerTable {
  readonly client: DynamoDBClient;
  readonly name: string;
}

/** The rows that one of a queue's lists holds, of one group or of all. The index can lag behind the table. */
export async function listedRows(table: LedgerTable, queueName: string, list: List, groupId?: string): Promise<Row[]> {
  const keys = groupId === undefined ? listKeys(queueName, list) : [listKey(queueName, list, groupId)];
  return (await Promise.all(keys.map((key) => queryList(table, key, groupId)))).flat();
}

/** The rows under one of `listKeys`. */
export async function queryList(
  { client, name }: LedgerTable,
  key: string,
  groupId: string | undefined,
): Promise<Row[]> {
  const ofGroup = groupId !== undefined;
  const pages = paginateQuery(
    { client },
    {
      TableName: name,
      IndexName: LEDGER_INDEX.name,
      KeyConditionExpression: ofGroup ? '#list = :list AND #group = :group' : '#list = :list',
      ExpressionAttributeNames: {
        '#list': LEDGER_INDEX.partitionKey,
        ...(ofGroup && { '#group': LEDGER_INDEX.sortKey }),
      },
      ExpressionAttributeValues: { ':list': { S: key }, ...(ofGroup && { ':group': { S: groupId } }) },
    },
  );
  const rows: Row[] = [];
  try {
    for await (const { Items = [] } of pages) rows.push(...Items.map(toRow));
  } catch (error) {
    throw withCure(error as Error, name);
  }
  return rows;
}

function withCure(error: Error, table: string): Error {
  const index = `index "${LEDGER_INDEX.name}"`;
  if (/backfilling/i.test(error.message)) {
    return new Error(`DynamoDB is still building the ${index} of the ledger ${table}. Try again in a few minutes.`);
  }
  if (/not have the specified index|index not found/i.test(error.message)) {
    return new Error(
      `The ledger ${table} has no ${index}. Deploy this release, which adds it. With SAM or Terraform, add it as ` +
        'docs/sam-terraform.md shows.',
    );
  }
  if (error.name !== 'ResourceNotFoundException') return error;
  return new Error(`There is no table ${table}. Check --ledger-table, UNJAM_LEDGER_TABLE and --profile.`);
}

/** Takes a row off its list, and leaves the rest of it. The condition keeps DynamoDB from making a row that is absent. */
export async function unlist({ client, name }: LedgerTable, id: string): Promise<void> {
  const command = new UpdateItemCommand({
    TableName: name,
    Key: { [LEDGER_TABLE.partitionKey]: { S: id } },
    UpdateExpression: 'REMOVE #list',
    ConditionExpression: 'attribute_exists(#list)',
    ExpressionAttributeNames: { '#list': LEDGER_INDEX.partitionKey },
  });
  await client.send(command).catch((error: Error) => {
    if (error.name !== 'ConditionalCheckFailedException') throw error;
  });
}
