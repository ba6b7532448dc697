// The consumer of the shop in `unjam demo --ui`. Its errors are made up: it calls no service.
import { deadLetterOn, fifoHandler, holdOn, parseJson, RetryLater } from '../../../../lambda/index.js';
import {
  addressError,
  CardDeclined,
  declinedCard,
  type Order,
  type Payment,
  type ShopEvent,
  UnknownAddress,
} from './events.js';

class BadPayment extends Error {
  override name = 'BadPayment';
}

function book({ amount, currency }: Payment): void {
  if (typeof amount !== 'number') throw new BadPayment(`amount must be a number, but is ${JSON.stringify(amount)}`);
  if (currency !== 'EUR' && currency !== 'USD') throw new BadPayment('the account is not kept in this currency');
}

function ship(order: Order): void {
  if (order.tenant === 'globex') {
    throw Object.assign(new Error('connect ECONNREFUSED db.globex.internal:5432'), { code: 'ECONNREFUSED' });
  }
  if (order.carrier === 'slowpost') throw new RetryLater(600);
  if (order.card === '0002') throw declinedCard(order);
  if (!/^\d{5}$/.test(order.shipTo.postcode)) throw addressError(order);
}

export const handler = fifoHandler(
  ({ body }) => {
    const event = parseJson(body) as ShopEvent;
    if (event.type === 'payment') book(event);
    else ship(event);
  },
  { attempts: 3, waitSeconds: 1, rules: [holdOn(BadPayment), deadLetterOn(CardDeclined, UnknownAddress)] },
);
