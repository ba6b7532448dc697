import { setTimeout } from 'node:timers/promises';

/** The user's code in every bundle. A body is the number of milliseconds that it takes, or `fail`. */
export async function work(body: string): Promise<void> {
  if (body === 'fail') throw new Error('it failed');
  if (body !== '0') await setTimeout(Number(body));
}
