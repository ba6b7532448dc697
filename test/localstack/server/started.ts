/** A LocalStack that may not be listening yet. */
export interface Started {
  readonly how: string;
  readonly whereToLook: string;
  hasFailed(): boolean;
  stop(): Promise<void>;
}
