import type { Change } from '../../server/changes.js';
import { ACTIONS, counted } from '../words.js';

/** Such as `Redrive 12 dead letters`. */
export function titleOf({ request, count, preview }: Change): string {
  const { verb, unit } = ACTIONS[request.action];
  if ('body' in request && request.body !== undefined) return `${verb} with the mended body`;
  if (!unit) return verb;
  return preview.unlisted > 0 || count === 0 ? `${verb} ${unit}s` : `${verb} ${counted(count, unit)}`;
}
