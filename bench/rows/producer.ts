import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { SQSClient } from '@aws-sdk/client-sqs';
import { FifoProducer } from 'sqs-unjam/producer';
import { type Comparison, inTurn, range, timed } from '../measure.js';

/** Both producers get the same client and messages, and send them over HTTP to the queue model. */
export async function producers(): Promise<Comparison[]> {
  const { Producer } = await import('sqs-producer');
  const server = fork(join(__dirname, '../slow-queue.ts'));
  const [queueUrl] = (await once(server, 'message')) as [string];
  const client = new SQSClient({ endpoint: new URL(queueUrl).origin });

  const compare = async (work: string, count: number, groups: number): Promise<Comparison> => {
    const messages = range(count).map((index) => ({ groupId: `g${index % groups}`, body: `{"number":${index}}` }));
    const withIds = () => messages.map((one, index) => ({ ...one, id: `${index}`, deduplicationId: randomUUID() }));
    const peer = () => timed(() => new Producer({ queueUrl, sqs: client }).send(withIds()));
    const ours = () => timed(() => new FifoProducer({ queueUrl, client }).send(messages));
    return { work, peerName: 'sqs-producer', unit: 'ms', ...(await inTurn(7, peer, ours)) };
  };
  try {
    return [
      await compare('Sending 4,000 messages in 100 groups', 4_000, 100),
      await compare('Sending 100 messages in one group', 100, 1),
    ];
  } finally {
    client.destroy();
    server.disconnect();
  }
}
