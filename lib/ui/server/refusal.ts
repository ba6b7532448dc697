const STATUS = {
  'no-token': 401,
  'wrong-host': 403,
  'wrong-origin': 403,
  'read-only': 403,
  invalid: 400,
  'not-found': 404,
  'too-large': 413,
} as const;

export type RefusalCode = keyof typeof STATUS;

/** A request that the server turns away before the library sees it. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
  ) {
    super(message);
  }

  get status(): (typeof STATUS)[RefusalCode] {
    return STATUS[this.code];
  }
}
