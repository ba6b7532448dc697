import type { Delivery } from './core/delivery.js';
import { notJson, parseJson } from './core/json.js';
import { mapValues } from './core/map-values.js';
import type { Abortable } from './core/user-code.js';
import { textOf } from './errors/index.js';
import { validate } from './schema.js';
import type { FifoHandlerOptions, Message, Parse } from './types.js';

export const bodyOf = ({ body, instruction }: Delivery): string => instruction?.body ?? body;

export function toMessage<Data>(delivery: Delivery, data: Data): Message<Data> {
  const { id, groupId, attributes, record } = delivery;
  const body = bodyOf(delivery);
  const values = mapValues(attributes, ({ StringValue = '', BinaryValue }) =>
    BinaryValue ? Buffer.from(BinaryValue) : StringValue,
  );
  return {
    id,
    groupId,
    body,
    data,
    attributes: values,
    record: body === delivery.body ? record : { ...record, body },
  };
}

/** Makes a message's `data` from its body: `parse`, then `schema`. */
export class BodyReader<Data> {
  private readonly parsed = new WeakMap<Delivery['record'], Promise<unknown>>();

  constructor(private readonly options: Pick<FifoHandlerOptions<Data>, 'parse' | 'schema'>) {}

  /** Rejects with `InvalidBody` if the body is at fault. Any other error is an ordinary failure. */
  async read(delivery: Delivery, context: Abortable): Promise<Data> {
    const { parse, schema } = this.options;
    if (!parse) return this.check(schema ? parseJson(bodyOf(delivery)) : bodyOf(delivery));
    const parsing = parseWith(parse as Parse, bodyOf(delivery), context);
    this.parsed.set(delivery.record, parsing);
    return this.check(await parsing);
  }

  /** The data for a hook, if there is any. `parse` may fetch, so what it gave to the last run is used again. */
  recall(delivery: Delivery, context: Abortable): Promise<Data | undefined> {
    const data = this.parsed.get(delivery.record)?.then((value) => this.check(value)) ?? this.read(delivery, context);
    return data.catch(() => undefined);
  }

  private check(value: unknown): Data | Promise<Data> {
    // Without a schema, the handler's signature makes `Data` what the value is.
    return this.options.schema ? validate(value, this.options.schema) : (value as Data);
  }
}

async function parseWith(parse: Parse, body: string, context: Abortable): Promise<unknown> {
  try {
    // Not awaited, so that only a synchronous SyntaxError is caught. A later one may be about some service's reply.
    return parse(body, context);
  } catch (error) {
    throw textOf(error, 'name') === 'SyntaxError' ? notJson(error) : error;
  }
}
