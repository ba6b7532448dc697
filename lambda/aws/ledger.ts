import type { AttributeValue, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { type History, LEDGER_TABLE, NO_HISTORY } from '../core/history.js';
import type { Ledger } from '../core/platform.js';
import { SQS } from '../core/sqs.js';

const { partitionKey, timeToLive } = LEDGER_TABLE;

/** A day longer than any queue can keep the message, or its dead letter. */
const ROW_LIFE_SECONDS = SQS.retentionSeconds + 86_400;

const sdk = (): Promise<typeof import('@aws-sdk/client-dynamodb')> => import('@aws-sdk/client-dynamodb');
const idOf = (item: Record<string, AttributeValue>): string => item[partitionKey]?.S ?? '';

/** The ledger on DynamoDB: a row for each troubled message, holding its `History` as JSON. */
export function dynamoLedger(table: string, client: DynamoDBClient): Ledger {
  return {
    async read(ids, abortSignal) {
      const { BatchGetItemCommand } = await sdk();
      const histories = new Map(ids.map((id) => [id, NO_HISTORY]));
      const Keys = [...histories.keys()].map((id) => ({ [partitionKey]: { S: id } }));
      const reply = await client.send(
        new BatchGetItemCommand({ RequestItems: { [table]: { Keys, ConsistentRead: true } } }),
        { abortSignal },
      );
      // One table was asked for, so the key of the reply does not matter, be it the table's name or its ARN.
      for (const row of Object.values(reply.Responses ?? {}).flat()) {
        histories.set(idOf(row), JSON.parse(row.history?.S ?? '') as History);
      }
      for (const { Keys: unread = [] } of Object.values(reply.UnprocessedKeys ?? {})) {
        for (const key of unread) histories.delete(idOf(key));
      }
      return histories;
    },

    async write(id, history, abortSignal) {
      const { PutItemCommand } = await sdk();
      const version = { N: String(history.version) };
      const command = new PutItemCommand({
        TableName: table,
        Item: {
          [partitionKey]: { S: id },
          [timeToLive]: { N: String(Math.ceil(Date.now() / 1000) + ROW_LIFE_SECONDS) },
          version,
          history: { S: JSON.stringify(history) },
        },
        ConditionExpression: 'attribute_not_exists(#version) OR #version <= :version',
        ExpressionAttributeNames: { '#version': 'version' },
        ExpressionAttributeValues: { ':version': version },
      });
      await client.send(command, { abortSignal });
    },
  };
}
