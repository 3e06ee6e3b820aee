import type { Command } from 'commander';
import { lazily, wholeNumber } from '../command.ts';

const RESTORE_HELP = `
The file is checked to its end before anything is written. It holds the job's own modules, which will be run:
restore only checkpoints that you trust.

Example, from a laptop to a stack:
  gossamer checkpoint shop --out shop.checkpoint
  gossamer restore shop.checkpoint --stack Gossamer
  gossamer resume shop --stack Gossamer`;

const IMPORT_HELP = `
Each import is one run, so import one crawl's files at a time, the oldest first. Nothing is fetched.

Example:
  gossamer import 2024/*.warc.gz --name museum
  gossamer import 2025.wacz --name museum
  gossamer crawl museum`;

export function jobCommands(program: Command): void {
  program
    .command('jobs')
    .description('list the jobs, each with its latest run')
    .action(lazily(() => import('./list.ts'), 'jobs'));
  program
    .command('runs <job>')
    .description("list a job's runs")
    .action(lazily(() => import('./list.ts'), 'runs'));
  program
    .command('checkpoint <job>')
    .description('write the job, its frontier and its stored pages to one file')
    .option('--out <file>', 'where to write it (default: JOB.checkpoint)')
    .action(lazily(() => import('./checkpoint.ts')));
  program
    .command('checkpoints <job>')
    .description("list the checkpoints that the job's timer has taken")
    .action(lazily(() => import('./checkpoints.ts')));
  program
    .command('restore')
    .description('make a paused job of a checkpoint, here or on a stack')
    .argument('<file>', "a checkpoint, or its s3:// address in the stack's bucket")
    .option('--name <name>', "the job's name (default: the one that it had)")
    .addHelpText('after', RESTORE_HELP)
    .action(lazily(() => import('./restore.ts')));
  program
    .command('import <file...>')
    .description('make a run of WARC or WACZ files from another tool')
    .option('--name <name>', 'the job, which is made if there is none')
    .option('--job <file>', 'a job file to store first, so that its extractors read the pages')
    .addHelpText('after', IMPORT_HELP)
    .action(lazily(() => import('./import.ts')));
  program
    .command('delete <job>')
    .description('delete a job with all that it has stored, or one of its earlier runs')
    .option('--run <n>', 'only this run', wholeNumber)
    .option('-y, --yes', 'do not ask first in a terminal')
    .action(lazily(() => import('./delete.ts')));
}
