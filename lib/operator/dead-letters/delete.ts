import { mendEraser } from '../history/mends.js';
import { type Moved, type MoveOptions, moveDeadLetters, type Store } from './move.js';
import type { Queues } from './queues.js';

/** Deletes dead letters, and with them all that the ledger keeps of their bodies. */
export function deleteLetters(queues: Queues, options: MoveOptions): Promise<Moved> {
  const { ledger } = queues;
  const eraseMends = ledger && mendEraser(ledger.ledger);
  const store: Store = async (letters) => {
    if (eraseMends) await ledger.try('erase', () => eraseMends(letters));
    return letters;
  };
  return moveDeadLetters(queues, store, { ...options, forGood: true });
}
