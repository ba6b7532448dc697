export { InvalidBody, MessageTimeout, RetryLater } from './core/errors.js';
export { parseJson } from './core/json.js';
export type { LogEntry, Logger } from './core/log-entry.js';
export type {
  AttemptContext,
  Attempts,
  DeadLetterDetails,
  DiscardDetails,
  HoldDetails,
  RetryDetails,
} from './core/user-code.js';
export type { Reason } from './core/verdict.js';
export { fifoBatchHandler, fifoHandler } from './fifo-handler.js';
export {
  deadLetterOn,
  discardOn,
  holdOn,
  type Matcher,
  type RetryOptions,
  type Rule,
  retryOn,
} from './policy/rules.js';
export type { Wait } from './policy/schedule.js';
export type {
  BatchFunction,
  FifoHandler,
  FifoHandlerOptions,
  HealthCheck,
  Message,
  MessageFunction,
  OutageOptions,
  Parse,
} from './types.js';
