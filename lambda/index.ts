export { MessageTimeout, RetryLater } from './core/errors.js';
export type { LogEntry, Logger } from './core/log-entry.js';
export type { Reason } from './core/verdict.js';
export { fifoHandler } from './fifo-handler.js';
export { deadLetterOn, discardOn, type Matcher, type RetryOptions, type Rule, retryOn } from './policy/rules.js';
export type { Attempts, Wait } from './policy/schedule.js';
export type {
  AttemptContext,
  DeadLetterDetails,
  DiscardDetails,
  FifoHandler,
  FifoHandlerOptions,
  Message,
  MessageFunction,
  RetryDetails,
} from './types.js';
