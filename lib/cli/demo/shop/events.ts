export interface Order {
  readonly type: 'order';
  readonly orderId: number;
  readonly tenant: string;
  readonly total: number;
  /** The last four digits. */
  readonly card: string;
  readonly carrier: string;
  readonly shipTo: { readonly city: string; readonly postcode: string };
}

export interface Payment {
  readonly type: 'payment';
  readonly paymentId: bigint;
  readonly amount: unknown;
  readonly currency: string;
}

export type ShopEvent = Order | Payment;

export class CardDeclined extends Error {
  override name = 'CardDeclined';
}

export class UnknownAddress extends Error {
  override name = 'UnknownAddress';
}

export const declinedCard = ({ total }: Order): Error => new CardDeclined(`the bank refused a charge of ${total}`);

export const addressError = ({ shipTo }: Order): Error =>
  new UnknownAddress(`the carrier knows no postcode ${shipTo.postcode}`);
