import type { Command } from 'commander';
import { lazily, runOption } from '../command.ts';

const LOG_HELP = `
Logs, in Heritrix's formats:
  crawl                a line for each URL, robots.txt and sitemaps included (the default)
  uri-errors           URLs that failed, and why
  local-errors         attempts that were made again
  runtime-errors       what extractors and valves threw
  progress-statistics  counts and rates over time

Examples:
  gossamer log shops --follow
  gossamer log shops uri-errors --run 3 --json`;

const REPORT_HELP = `
Reports, in Heritrix's formats:
  crawl         the summary (the default)
  seeds         what each seed answered
  hosts         pages, bytes and failures by host
  mimetype      pages and bytes by MIME type
  responsecode  URLs by status code
  frontier      the queues by state, and the largest
  processors    what each filter or valve dropped
  manifest      the files that the run left when it ended

Examples:
  gossamer report shops hosts
  gossamer report shops --html --out report.html`;

export function reportCommands(program: Command): void {
  program
    .command('status <job>')
    .description('how a run is going, what it has cost, and why it is slow')
    .addOption(runOption())
    .action(lazily(() => import('./status.ts')));
  program
    .command('check <job>')
    .description("list what a run's archive lacks, why, and what would mend it")
    .addOption(runOption())
    .action(lazily(() => import('./check.ts')));
  program
    .command('log <job> [name]')
    .description('print the crawl log, or another')
    .option('-f, --follow', 'go on printing until the run has finished')
    .addOption(runOption())
    .addHelpText('after', LOG_HELP)
    .action(lazily(() => import('./log.ts')));
  program
    .command('report <job> [name]')
    .description('print a report, or write the run as one web page')
    .option('--html', 'one self-contained page with charts, records and changes')
    .option('--out <file>', 'write to a file instead of stdout')
    .addOption(runOption())
    .addHelpText('after', REPORT_HELP)
    .action(lazily(() => import('./report.ts')));
}
