import type { Clock } from '../../../lambda/core/clock.js';
import type { Row, Table } from '../../../lambda/core/ledger.js';
import type { Queue } from '../../../lambda/core/platform.js';

/** The ledger's index. It lags behind the table, so nothing is woken on its word. */
export interface Index {
  /** The rows under one of `listKeys`, or only those of one group. */
  query(list: string, groupId?: string): Promise<Row[]>;
}

/** All that an operator needs from the world, so that the same code runs on AWS and in the simulator. */
export interface Ports {
  readonly queueName: string;
  readonly clock: Clock;
  readonly table: Table;
  readonly index: Index;
  readonly queue: Pick<Queue, 'changeVisibility'> & {
    /** Opens a connection, so that the next call does not spend its time on that. */
    connect?(): Promise<unknown>;
  };
}
