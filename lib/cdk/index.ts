export type { Alarms } from './alarms.js';
export { FifoConsumer } from './fifo-consumer.js';
export type { ConsumerAlias, FifoConsumerProps } from './props.js';
