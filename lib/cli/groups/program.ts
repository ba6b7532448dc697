import { type Command, Option } from 'commander';
import { WAIT_STATES } from '../../../lambda/core/history.js';
import { examples, filled, groupId, onLedger, onQueue, rate } from '../options.js';

const stateOption = (): Option => new Option('--state <state>', 'only groups in this state').choices(WAIT_STATES);

export function addStatus(unjam: Command): void {
  const status = unjam
    .command('status')
    .description('see the counts, a pause, an outage, the stuck groups and what to run next')
    .option('--watch', 'keep it current');
  onLedger(status)
    .addHelpText('after', examples('status', 'status --watch', 'status --stack Orders --region eu-west-1 --json'))
    .action(async (options) => (await import('../commands/status.js')).run(options));
}

export function addGroups(unjam: Command): void {
  const groups = unjam
    .command('groups')
    .description('list the groups that wait, and retry or skip their first message')
    .addHelpText('after', examples('groups', 'groups --state held --json', 'groups show account-7'));

  const list = groups.command('list', { isDefault: true }).description('list them; this is what "unjam groups" does');
  onLedger(list.addOption(stateOption()).allowExcessArguments())
    .addHelpText('after', examples('groups list', 'groups list --state held --json'))
    .action(async (options) => {
      if (list.args.length > 0)
        list.error(`error: "${list.args[0]}" is no command. Use show, retry or skip, and then the group.`);
      await (await import('../commands/groups-list.js')).run(options);
    });

  const show = groups.command('show').description('show one, with the body if it is held');
  onLedger(show.argument('<group>', 'its id', groupId))
    .addHelpText('after', examples('groups show account-7', 'groups show account-7 --json | jq -j .body > mended.json'))
    .action(async (group, options) => (await import('../commands/groups-show.js')).run({ group, ...options }));

  const instructing = (action: 'retry' | 'skip', description: string): Command =>
    groups
      .command(action)
      .description(description)
      .argument('[group]', 'its id', groupId)
      .addOption(
        new Option('--id <id>', 'only if this message still leads the group').argParser(filled).conflicts('all'),
      )
      .option('--all', 'every group that waits')
      .addOption(stateOption())
      .option('--rate <number>', 'wake at most this many groups a second', rate)
      .option('--wait', 'wait for the outcome')
      .option('--dry-run', 'show which, and change nothing')
      .option('-y, --yes', 'do not ask for confirmation')
      .action(async (group, options) =>
        (await import('../commands/groups-instruct.js')).run({ action, group, ...options }),
      );

  const body = new Option('--body <file>', 'run it with this body in place of its own').argParser(filled);
  onLedger(instructing('retry', 'run the first message now').addOption(body.conflicts('all'))).addHelpText(
    'after',
    examples(
      'groups retry account-7 --wait',
      'groups retry account-7 --body mended.json',
      'groups retry --all --rate 20',
    ),
  );
  onLedger(instructing('skip', 'dead-letter the first message, so that the group goes on')).addHelpText(
    'after',
    examples('groups skip account-7', 'groups skip --all --state held --dry-run'),
  );
}

export function addPause(unjam: Command): void {
  const descriptions = { pause: 'stop Lambda from reading the queue', resume: 'let Lambda read the queue again' };
  for (const [name, description] of Object.entries(descriptions)) {
    const command = unjam.command(name).description(description);
    onQueue(command.option('--mapping <uuid>', 'which event source mapping, if the queue has several', filled))
      .addHelpText('after', examples(name, `${name} --stack Orders`))
      .action(async (options) =>
        (await import('../commands/pause.js')).run({ enabled: name === 'resume', ...options }),
      );
  }
}

export function addOutage(unjam: Command): void {
  const dismiss = unjam
    .command('outage')
    .description('end an outage that is none')
    .addHelpText('after', examples('outage dismiss'))
    .command('dismiss')
    .description('say that the spared messages are poisons, so that they go when their attempts are spent')
    .option('--rate <number>', 'wake at most this many groups a second', rate)
    .option('--dry-run', 'show the outage, and change nothing')
    .option('-y, --yes', 'do not ask for confirmation');
  onLedger(dismiss)
    .addHelpText('after', examples('outage dismiss', 'outage dismiss --stack Orders --yes'))
    .action(async (options) => (await import('../commands/outage-dismiss.js')).run(options));
}
