import type { Command } from 'commander';
import { lazily, wholeNumber } from '../command.ts';

const SEEDS_HELP = `
A change reaches the job's unfinished run and every later one, also when its job file is run again.
To change the seeds of a job that has never run, give its job file in place of its name.

Examples:
  gossamer seeds add shops https://shop.example/kettles/
  gossamer seeds import shops more-shops.csv
  gossamer seeds list shops > seeds.txt`;

export function seedCommands(program: Command): void {
  const seeds = program
    .command('seeds')
    .description("show and change a job's stored seeds")
    .addHelpText('after', SEEDS_HELP);
  seeds
    .command('list <job>')
    .description('print the seeds in order; --json also says where each came from')
    .action(lazily(() => import('./list.ts')));
  seeds
    .command('add <job> <url...>')
    .description('add seeds at the end, or bring back removed ones')
    .action(lazily(() => import('./edit.ts'), 'add'));
  seeds
    .command('update <job> <old> <new>')
    .description("put another URL in a seed's place")
    .action(lazily(() => import('./edit.ts'), 'update'));
  seeds
    .command('remove <job> <url...>')
    .description('remove seeds, and disregard the waiting URLs that lie under no other')
    .action(lazily(() => import('./edit.ts'), 'remove'));
  seeds
    .command('import <job> <file...>')
    .description('add the seeds in lists, CSV or TSV, or the hosts in traffic records for a discovery job; - is stdin')
    .action(lazily(() => import('./edit.ts'), 'importFiles'));
  program
    .command('subdomains <job>')
    .description("list a discovery job's hosts, where each was first seen and whether it answers")
    .option('--run <n>', 'whether it answered in this run (default: the latest)', wholeNumber)
    .action(lazily(() => import('./subdomains.ts')));
}
