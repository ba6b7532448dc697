import type { SendError, SendOptions } from '../../producer/index.js';
import type { Messages } from '../../producer/sending.js';

/** What `unjam send` sends. */
export interface Source extends Pick<SendOptions, 'onSent'> {
  readonly messages: Messages;
  readonly count: number;
  readonly rest?: Rest | undefined;
  readonly contentBasedDeduplication: boolean;
  /** Called once at the end, with the error if not everything was sent. */
  ended(error?: SendError): Promise<Remains>;
}

/** The messages that the filters did not select. */
export interface Rest {
  readonly count: number;
  readonly file: string;
}

export interface Remains {
  /** Names the message at this place in the input. */
  readonly where?: (index: number) => string;
  readonly unsentFile?: string;
  readonly advice: readonly string[];
}
