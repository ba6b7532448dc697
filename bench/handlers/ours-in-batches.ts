import { fifoBatchHandler } from 'sqs-unjam';
import { work } from './work.js';

/** One round trip takes as long for ten messages as for one. */
export const handler = fifoBatchHandler(([first]) => first && work(first.body), { attempts: 3 });
