import { fifoHandler } from 'sqs-unjam';
import { work } from './work.js';

export const handler = fifoHandler(({ body }) => work(body), { attempts: 3, whenExhausted: 'hold' });
