export type { AttributeValue, OutgoingMessage } from './message.js';
export { FifoProducer, type FifoProducerOptions } from './producer.js';
export { type Failure, SendError } from './send-error.js';
export type { SendOptions } from './tally.js';
