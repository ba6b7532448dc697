import { confirm, note } from './output.js';

/** Shows what a command is about to do, and asks. A "no" is a failure, so that `unjam … && next` stops there. */
export async function confirmOrStop(plan: readonly string[], question: string): Promise<void> {
  note(...plan);
  if (!(await confirm(question))) throw new Error('Nothing was changed.');
}
