import type { SQSHandler } from 'aws-lambda';
import { type FifoHandlerOptions, fifoHandler, type Message } from 'sqs-unjam';
import { z } from 'zod';

const schema = z.object({ total: z.string().transform(Number) });
type Order = z.infer<typeof schema>;

export const typedBySchema: SQSHandler = fifoHandler(({ data }) => data.total.toFixed(), {
  schema,
  onDeadLetter: ({ data }, { reason }) => `${data?.total.toFixed()} ${reason}`,
});
export const annotated = fifoHandler((message: Message<Order>) => message.data.total, { schema });
export const text: SQSHandler = fifoHandler(({ data }) => data.toUpperCase(), { attempts: 'unlimited' });

// @ts-expect-error: the schema has no such field
fifoHandler(({ data }) => data.sum, { schema });
// @ts-expect-error: without a schema the body is not parsed
fifoHandler((message: Message<Order>) => message.data.total);
// @ts-expect-error: nor does a type argument parse it
fifoHandler<Order>(() => {});
// @ts-expect-error: it is attempts
fifoHandler(() => {}, { retries: 2 });

export const rounded = fifoHandler(({ data }) => data.total.toFixed(), { schema, parse: JSON.parse });
export const fetched = fifoHandler(({ data }) => data.total.toFixed(), {
  schema,
  parse: async (body, { signal }) => (await fetch(body.trim(), { signal })).json(),
});
// @ts-expect-error: without a schema, nothing is known of what parse gives
fifoHandler(({ data }) => data.toUpperCase(), { parse: (body) => body.split(',') });
export const hooked = fifoHandler(({ data }) => data.toUpperCase(), { onRetry: ({ data }) => data?.toUpperCase() });
const common: FifoHandlerOptions = { attempts: 3 };
export const shared = fifoHandler(({ data }) => data.toUpperCase(), common);
