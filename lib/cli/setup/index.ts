import type { Command } from 'commander';
import { lazily } from '../command.ts';

const INIT_HELP = `
It writes into the current folder, and never over a file that is there. The job file comes with a JSON Schema, for
completion in editors. The project comes with a packed copy of this Gossamer, so it deploys the version that you run.

Examples:
  gossamer init https://example.com/docs/
  gossamer init https://shop.example/ --aws --contact you@example.com`;

export function setupCommands(program: Command): void {
  program
    .command('init [url]')
    .description('write a job file to start from, or a small project that deploys to AWS')
    .option('--aws', 'write a CDK project, with the job file in seeds/')
    .option('--contact <email|url>', 'whom the crawled sites can ask')
    .addHelpText('after', INIT_HELP)
    .action(lazily(() => import('./init.ts')));
  program
    .command('keygen <site>')
    .description('make a key for signed requests, and the directory file that your site must serve')
    .option('--out <dir>', 'where to write them; a key that is there is kept (default: this folder)')
    .action(lazily(() => import('./keygen.ts')));
}
