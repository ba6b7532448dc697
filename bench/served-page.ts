import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { launchChromium } from './chromium.js';

/** Starts Node with arguments that serve the page, and gives `use` a blank tab and the page's address. */
export async function withServedPage<T>(
  { args, env, screen }: { args: readonly string[]; env?: NodeJS.ProcessEnv; screen?: BrowserContextOptions },
  use: (tab: Page, url: string) => Promise<T>,
): Promise<T> {
  const browser = await launchChromium();
  const command = spawn(process.execPath, [...args, '--no-open', '--json'], { cwd: join(__dirname, '..'), env });
  const ended = once(command, 'close');
  let errors = '';
  command.stderr.on('data', (text) => (errors += text));
  try {
    for await (const line of createInterface(command.stdout)) {
      return await use(await browser.newPage(screen), JSON.parse(line).url);
    }
    throw new Error(`The command printed no address. ${errors}`);
  } finally {
    command.kill();
    await Promise.all([ended, browser.close()]);
  }
}
