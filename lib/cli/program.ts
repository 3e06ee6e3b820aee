import { Command } from 'commander';
import { costCommands } from './cost/index.ts';
import { exportCommands } from './exports/index.ts';
import { frontierCommands } from './frontier/index.ts';
import { jobCommands } from './jobs/index.ts';
import { pageCommands } from './pages/index.ts';
import { reportCommands } from './reports/index.ts';
import { runningCommands } from './running/index.ts';
import { seedCommands } from './seeds/index.ts';
import { setupCommands } from './setup/index.ts';
import manifest from '../../package.json' with { type: 'json' };

const GROUPS = {
  'Run a crawl:': runningCommands,
  'Get what it found:': exportCommands,
  'See how it went:': reportCommands,
  'Read single pages:': pageCommands,
  'List, move and delete jobs:': jobCommands,
  'Edit a run:': frontierCommands,
  'Edit the seeds:': seedCommands,
  'Set up:': setupCommands,
  'Before you pay:': costCommands,
};

const EXAMPLES = `
Examples:
  gossamer crawl https://example.com/docs/ --contact you@example.com
  gossamer export example.com --format pages
  gossamer crawl shops.yaml --stack Gossamer

"gossamer COMMAND --help" says more. Exit codes: 0 done, 1 failed, 2 wrong usage, 130 paused by Ctrl-C.`;

export function createProgram(): Command {
  const program = new Command('gossamer')
    .description('A web crawler that runs on a laptop, or on AWS with no server to keep.')
    .version(manifest.version)
    .option('--data <dir>', 'the data folder (default: ./gossamer-data)')
    .option('--stack <name>', 'act on a deployed stack instead')
    .option('--json', 'print one JSON value a line')
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', EXAMPLES)
    .exitOverride();
  for (const [heading, declare] of Object.entries(GROUPS)) declare(program.commandsGroup(heading));
  return program;
}
