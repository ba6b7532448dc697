import { goOffline } from '../../local/offline.js';
import { startShop } from '../demo/shop/index.js';
import { connectToLocal } from '../page.js';
import { stopSignal } from '../stop-signal.js';
import { type PageFlags, serveUntilStopped } from './ui.js';

/** Serves the page for a local queue that has trouble to try it on. */
export async function run(flags: PageFlags): Promise<void> {
  goOffline();
  const stop = stopSignal();
  const shop = await startShop();
  try {
    await serveUntilStopped([await connectToLocal(shop)], flags, stop, [
      'A made-up shop is running on a local queue, with no AWS account. Its page is at',
      'Things to try:',
      '  - Find out what became of order 4711.',
      '  - Mend the payment that holds account-7.',
      '  - Redrive the orders that failed with a TaxError, which has since been repaired.',
      '',
    ]);
  } finally {
    await shop.stop();
  }
}
