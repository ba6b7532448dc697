import type { Command } from 'commander';
import { examples, origin, port, wholeNumber } from './options.js';

export function addLocalRuns(unjam: Command): void {
  unjam
    .command('demo')
    .description('watch a poison message get dead-lettered alone, with no AWS account')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('demo'))
    .action(async (options) => (await import('./commands/demo.js')).run(options));
  unjam
    .command('dev')
    .description('keep a local queue and your handler running')
    .argument('[entry]', "the handler's file (default: the example handler)")
    .option('--port <number>', 'the port on 127.0.0.1; 0 picks a free one', port)
    .option('--batch-size <number>', 'the most messages in one invocation', wholeNumber)
    .option('--timeout <seconds>', "the function's timeout", wholeNumber)
    .option('--aws-endpoint <url>', "where the handler's own AWS calls go, such as LocalStack", origin)
    .option('--json', 'print JSON')
    .addHelpText('after', examples('dev', 'dev src/handler.ts --batch-size 5'))
    .action(async (entry, options) => (await import('./commands/dev.js')).run({ entry, ...options }));
}
