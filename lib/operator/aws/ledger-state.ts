import { DescribeTableCommand, type DynamoDBClient, type KeySchemaElement } from '@aws-sdk/client-dynamodb';
import { LEDGER_INDEX, LEDGER_TABLE } from '../../../lambda/core/ledger.js';
import type { Facts } from '../../audit/index.js';

export async function readLedgerState(client: DynamoDBClient, TableName: string): Promise<Facts['ledger']> {
  const described = await client.send(new DescribeTableCommand({ TableName })).catch((error: Error) => {
    if (error.name !== 'ResourceNotFoundException') throw error;
  });
  if (!described?.Table) return 'absent';
  const { KeySchema, AttributeDefinitions = [], GlobalSecondaryIndexes = [] } = described.Table;
  const isString = (name: string): boolean =>
    AttributeDefinitions.some(({ AttributeName, AttributeType }) => AttributeName === name && AttributeType === 'S');
  // DynamoDB lists the partition key first.
  const hasKeys = (schema: KeySchemaElement[] = [], ...names: string[]): boolean =>
    schema.map(({ AttributeName }) => AttributeName).join() === names.join() && names.every(isString);

  if (!hasKeys(KeySchema, LEDGER_TABLE.partitionKey)) return 'wrong-key';
  const index = GlobalSecondaryIndexes.find(({ IndexName }) => IndexName === LEDGER_INDEX.name);
  const isRight = hasKeys(index?.KeySchema, LEDGER_INDEX.partitionKey, LEDGER_INDEX.sortKey);
  return isRight && index?.Projection?.ProjectionType === 'ALL' ? 'sound' : 'no-index';
}
