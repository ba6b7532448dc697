import { counted } from '../../../lambda/core/text.js';
import type { DeadLetter } from '../types/index.js';

const NAMED = 3;

/** The groups in which a chosen letter has an earlier one that is not chosen. Both lists come the oldest first. */
export function overtakenIn(listed: readonly DeadLetter[], chosen: readonly DeadLetter[]): string[] {
  const isChosen = new Set(chosen);
  const [withOneLeft, overtaken] = [new Set<string>(), new Set<string>()];
  for (const letter of listed) {
    if (!isChosen.has(letter)) withOneLeft.add(letter.groupId);
    else if (withOneLeft.has(letter.groupId)) overtaken.add(letter.groupId);
  }
  return [...overtaken];
}

/** One sentence, or none. */
export function describeOvertaken(groupIds: readonly string[]): string[] {
  if (groupIds.length === 0) return [];
  const names = `${groupIds.slice(0, NAMED).join(', ')}${groupIds.length > NAMED ? ', …' : ''}`;
  const where = groupIds.length === 1 ? `group ${names}` : `${counted(groupIds.length, 'group')} (${names})`;
  return [`In ${where} an earlier dead letter stays behind. If it is redriven, it will run after these.`];
}
