import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Keepsake } from '../core/platform.js';
import { orElse } from '../errors/index.js';

/** Lambda keeps /tmp when it restarts a process after a crash or a timeout. Where it cannot be used, nothing is kept. */
export function fileKeepsake(queueName: string): Keepsake {
  const path = `${process.env.TMPDIR ?? '/tmp'}/sqs-unjam-${queueName}.json`;
  return {
    read: () => orElse(() => (existsSync(path) ? readFileSync(path, 'utf8') : undefined), undefined),
    write: (text) => orElse(() => writeFileSync(path, text), undefined),
  };
}
