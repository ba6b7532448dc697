import type { Command } from 'commander';
import type { run } from '../commands/dlq-move.js';
import { addFilterOptions } from '../filter-options.js';
import { examples, onLedger, rate, wholeNumber, withConfirmation, withMend, withNote } from '../options.js';

export function addDeadLetters(unjam: Command): void {
  const dlq = unjam
    .command('dlq')
    .description('see why messages were dead-lettered, and redrive, drain or delete them')
    .addHelpText('after', examples('dlq summary', 'dlq list', 'dlq redrive --dry-run', 'dlq drain dead.jsonl'));
  const selecting = (name: string, description: string, most = 'at most this many'): Command =>
    addFilterOptions(dlq.command(name).description(description)).option('--max <number>', most, wholeNumber);
  const move = async (options: Parameters<typeof run>[0]): Promise<void> =>
    (await import('../commands/dlq-move.js')).run(options);

  onLedger(dlq.command('summary').description('count them by cause, from the ledger'))
    .addHelpText('after', examples('dlq summary', 'dlq summary --stack Orders --json'))
    .action(async (options) => (await import('../commands/dlq-summary.js')).run(options));

  const list = selecting('list', 'show why they failed, and leave them there', 'at most this many (default: 100)');
  onLedger(list.option('--full', 'show whole bodies and errors, with attributes'))
    .addHelpText('after', examples('dlq list', 'dlq list --group customer-7 --full', 'dlq list --since 2h --json'))
    .action(async (options) => (await import('../commands/dlq-list.js')).run(options));

  const redrive = selecting('redrive', 'send them back to the end of their groups, with fresh attempts').option(
    '--rate <number>',
    'at most this many a second',
    rate,
  );
  onLedger(withConfirmation(withMend(redrive, 'with one --id: send this body in place of its own')))
    .addHelpText(
      'after',
      examples(
        'dlq redrive --dry-run',
        'dlq redrive --cause 3fa9c1d2 --rate 5',
        'dlq redrive --id "$ID" --body mended.json',
      ),
    )
    .action((options) => move({ action: 'redrive', ...options }));

  const drain = selecting('drain', 'move them to a file, to mend and resend')
    .argument('<file>', 'a file that does not exist yet')
    .option('--any-queue', 'also those of other queues that share the dead-letter queue');
  onLedger(withNote(drain))
    .addHelpText('after', examples('dlq drain dead.jsonl --group customer-7', 'send dead.jsonl'))
    .action((file, options) => move({ action: 'drain', file, ...options }));

  onLedger(withConfirmation(selecting('delete', 'delete those that a filter selects')))
    .addHelpText('after', examples('dlq delete --reason invalid-body --dry-run', 'dlq delete --id "$ID" --yes'))
    .action((options) => move({ action: 'delete', ...options }));
}
