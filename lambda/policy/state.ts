import type { History } from '../core/history.js';

/**
 * Where a message stands when it is received, as in the diagram in docs/failures.md. Recovery acts on `unexplained` and
 * `crashed`.
 */
export type State = 'new' | 'waiting' | 'held' | 'unexplained' | 'crashed' | 'verdict' | 'settled';

/** Only a head can be told `waiting` from `unexplained`, since its followers have no hand-back of their own on record. */
export function stateOf({ settled, verdict, started, handedBack, held }: History, receiveCount: number): State {
  if (settled) return 'settled';
  if (started) return 'crashed';
  if (held) return 'held';
  if (receiveCount === 1) return 'new';
  // Handed back on receive 3, it is expected on receive 4. Receive 5 means that an invocation died, or was throttled.
  if (receiveCount !== (handedBack?.receive ?? 0) + 1) return 'unexplained';
  return verdict ? 'verdict' : 'waiting';
}
