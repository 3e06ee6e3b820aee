import { type Command, InvalidArgumentError, Option } from 'commander';
import { QUEUE_STATES } from '../../report/inspect/queue-states.ts';
import { lazily, wholeNumber } from '../command.ts';

const MATCH = 'only URLs in which this regular expression (RE2) is found';

const FRONTIER_HELP = `
These act on the job's latest run, whether it is running, paused or left by a crawl that was killed.
add, retry and import make a finished run a paused one.

Examples:
  gossamer frontier list shop --match '/cart' --limit 20
  gossamer frontier delete shop --match '[?&]sort='
  gossamer frontier add shop https://shop.example/sale/ --after 2h`;

function limit(text: string): number {
  if (wholeNumber(text) === 0) throw new InvalidArgumentError('It must be 1 or more.');
  return Number(text);
}

function editingCommands(frontier: Command): void {
  frontier
    .command('list <job>')
    .description('print the waiting URLs, host by host')
    .option('--match <regex>', MATCH)
    .option('--limit <n>', 'stop after this many, and print a marker', limit)
    .option('--marker <marker>', 'go on from where an earlier listing stopped')
    .action(lazily(() => import('./inspect.ts'), 'list'));
  frontier
    .command('add <job> <url...>')
    .description('queue URLs in this run, and follow their links as from a seed')
    .addOption(new Option('--precedence <n>', 'lower goes first within a host (default: 5)').choices([...'123456789']))
    .addOption(new Option('--at <date>', 'not before this date, such as 2030-01-31T09:00Z').conflicts('after'))
    .option('--after <time>', 'not before this much time has passed, such as 90m')
    .addOption(new Option('--force', 'also queue URLs that have failed or been disregarded').conflicts(['at', 'after']))
    .action(lazily(() => import('./add.ts')));
  frontier
    .command('delete <job>')
    .description('delete waiting URLs; they count as disregarded')
    .requiredOption('--match <regex>', MATCH)
    .action(lazily(() => import('./edit.ts'), 'drop'));
  frontier
    .command('retry <job>')
    .description('queue the failed URLs again')
    .option('--match <regex>', MATCH)
    .action(lazily(() => import('./edit.ts'), 'retry'));
  frontier
    .command('hosts <job>')
    .description("show the hosts' queues and their states, largest first")
    .addOption(new Option('--state <state>', 'only queues in this state').choices(QUEUE_STATES))
    .option('--limit <n>', 'show this many (default: 50, or all with --json)', limit)
    .action(lazily(() => import('./inspect.ts'), 'hosts'));
  frontier
    .command('import <job> <file>')
    .description('mark what a Heritrix recovery journal had finished as seen, and queue the rest')
    .action(lazily(() => import('./edit.ts'), 'importFile'));
  frontier
    .command('journal <job>')
    .description('print the run as a Heritrix recovery journal')
    .action(lazily(() => import('./inspect.ts'), 'journal'));
}

export function frontierCommands(program: Command): void {
  editingCommands(
    program
      .command('frontier')
      .description('look into and edit what waits to be fetched')
      .addHelpText('after', FRONTIER_HELP),
  );
  program
    .command('why <job> <url>')
    .description('say what became of a URL, why, and how the crawl came to it')
    .action(lazily(() => import('./inspect.ts'), 'why'));
}
