import type { LettersRequest } from '../types/index.js';
import type { Queues } from './queues.js';

export const WORDS = {
  redrive: { past: 'Redrove', effect: 'Each rejoins at the end of its group, with a fresh set of attempts.' },
  delete: { past: 'Deleted', effect: 'No copy is kept.' },
  drain: { past: 'Drained', effect: 'Each is on disk before it is deleted.' },
};

export function destination({ source, deadLetters }: Queues, request: LettersRequest): string {
  if (request.action === 'redrive')
    return `to ${source.name}${request.body === undefined ? '' : ' with the mended body'}`;
  return request.action === 'drain' ? `to ${request.file}` : `from ${deadLetters.name}`;
}
