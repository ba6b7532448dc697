import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Context, SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import type { Logger } from './core/log-entry.js';
import type {
  Abortable,
  AttemptContext,
  DeadLetterDetails,
  DiscardDetails,
  HoldDetails,
  OutageOptions,
  RetryDetails,
} from './core/user-code.js';
import type { Rule } from './policy/rules.js';
import type { ScheduleOptions } from './policy/schedule.js';

export interface Message<Data = string> {
  readonly id: string;
  readonly groupId: string;
  /** The body as it was sent. */
  readonly body: string;
  /** What `parse` and the schema made of the body. With neither, the body itself. */
  readonly data: Data;
  /** The sender's attributes: bytes for binary ones, text for strings and numbers. */
  readonly attributes: Readonly<Record<string, string | Uint8Array>>;
  readonly record: SQSRecord;
}

/** Return to acknowledge the message; throw to fail this attempt. */
export type MessageFunction<Data = string> = (message: Message<Data>, context: AttemptContext) => unknown;

/** Return to acknowledge all the messages. Apply all or none of them, or else a prefix of each group, idempotently. */
export type BatchFunction<Data = string> = (messages: Message<Data>[], context: AttemptContext) => unknown;

/** Runs after the fact and cannot change it. `message.data` is undefined if the body does not fit the schema. */
export type Hook<Data, Details> = (message: Message<Data | undefined>, details: Details) => unknown;

/** Turns a body into the value that the schema checks. It may be async. */
export type Parse = (body: string, context: Abortable) => unknown;

export interface FifoHandlerOptions<Data = string> extends ScheduleOptions {
  /**
   * Parses the body as JSON and checks it. A body that fails is dead-lettered at once.
   * @default - the body is not parsed
   */
  readonly schema?: StandardSchemaV1<unknown, Data>;
  /**
   * Replaces the parsing of the body. `InvalidBody`, or a `SyntaxError` that is thrown synchronously, dead-letters the
   * message at once. Any other error is an ordinary failure. `CallableFunction` admits `JSON.parse`.
   * @default parseJson, if there is a schema
   */
  readonly parse?: Parse | CallableFunction;
  /**
   * Other treatment for particular errors. The first rule that matches the error, or one of its causes, wins.
   * @default []
   */
  readonly rules?: readonly Rule[];
  /**
   * What becomes of a message that is out of attempts or has an invalid body. `'hold'` keeps it at the head of its
   * group, where nothing runs past it until an operator retries or skips it.
   * @default 'dead-letter'
   */
  readonly whenExhausted?: 'dead-letter' | 'hold';
  /**
   * While every run fails, messages wait and keep their attempts. `false` treats an outage as a poison in each group.
   * @default true
   */
  readonly outage?: OutageOptions | boolean;
  /**
   * How many groups of a batch run at once.
   * @default - all of them
   */
  readonly concurrency?: number;
  /**
   * The time limit for one attempt.
   * @default - the invocation's deadline
   */
  readonly messageTimeoutSeconds?: number;
  /**
   * Records each success in the ledger at once, so that a crash does not repeat it. Costs a write for each message.
   * @default false
   */
  readonly checkpoint?: boolean;
  readonly onRetry?: Hook<Data, RetryDetails>;
  readonly onHold?: Hook<Data, HoldDetails>;
  readonly onDeadLetter?: Hook<Data, DeadLetterDetails>;
  readonly onDiscard?: Hook<Data, DiscardDetails>;
  /** @default - JSON lines on standard output */
  readonly logger?: Logger;
  /**
   * Writes one CloudWatch embedded-metrics line for each invocation.
   * @default true
   */
  readonly metrics?: boolean;
}

export type FifoHandler = (
  event: SQSEvent,
  context: Pick<Context, 'getRemainingTimeInMillis'>,
) => Promise<SQSBatchResponse>;
