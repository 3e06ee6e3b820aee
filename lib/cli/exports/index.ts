import { type Command, Option } from 'commander';
import { FORMATS } from '../../exports/formats.ts';
import { lazily, runOption, wholeNumber } from '../command.ts';

const EXPORT_HELP = `
Formats:
  pages     a JSON line for each URL that was answered
  records   a JSON line for each record that is current, unchanged ones included
  changes   a JSON line for each difference from the run before
  history   a row for each record and run in which it changed; CSV where --out ends in .csv
  links     a JSON line for each link, embed and redirect
  csv       the records, or the pages of a job that extracts none
  parquet   the same, with typed columns
  markdown  each page's main text; --out FOLDER gives a file a page, and --json a line a page
  chunks    a JSON line for each piece of that text, cut at headings
  warc      one gzipped WARC file, with the earlier responses that its revisits refer to
  cdxj      the index of that file
  wacz      both, packed for a replay tool
  mirror    a folder that a browser opens from disk, with --out FOLDER

Examples:
  gossamer export shops --format changes
  gossamer export shops --run 3 --out prices.csv
  gossamer export board --type job --columns title,salary --out jobs.parquet
  gossamer export example.com --format markdown --out docs/`;

const SEARCH_HELP = `
Any text is a query. The first search builds the index, and later ones add what has changed.

Examples:
  gossamer search docs os.path join
  gossamer search docs '"exact phrase"' --limit 3 --json
  gossamer search docs -- --force-with-lease`;

const columnList = (list: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...list.split(',').flatMap((name) => name.trim() || []),
];

export function exportCommands(program: Command): void {
  program
    .command('export <job>')
    .description("write out a run's pages, records, changes, links or archive")
    .addOption(
      new Option('--format <format>', "what to write (default: by --out's ending, else pages)").choices([
        ...FORMATS,
        'mirror',
      ]),
    )
    .addOption(runOption())
    .option('--out <path>', 'write to this file, which appears only once it is whole')
    .option('--type <type>', 'records, csv, parquet and changes: only records of this type')
    .option('--columns <a,b,…>', 'records, csv and parquet: only these columns, in this order', columnList)
    .option('--since <run>', 'markdown and chunks: only the pages changed or removed after that run', wholeNumber)
    .option('--no-links', 'markdown and chunks: leave out the addresses of links and images')
    .option('--all', 'markdown and chunks: keep copies and tool views')
    .option('--chunk-size <characters>', 'the size of a chunk (default: 2000)', wholeNumber)
    .option('--title <text>', "the title of a wacz or a mirror (default: the job's name and the run)")
    .option('--description <text>', 'the description of a wacz')
    .addHelpText('after', EXPORT_HELP)
    .action(lazily(() => import('./export.ts')));
  program
    .command('search <job> <query...>')
    .description("rank a run's pages and records by a query")
    .option('--limit <n>', 'how many to show (default: 10)', wholeNumber)
    .addOption(runOption())
    .addHelpText('after', SEARCH_HELP)
    .action(lazily(() => import('./search.ts')));
  program
    .command('get <job> <url>')
    .description("print a page's stored body, byte for byte, or as a browser rendered it")
    .option('--original', 'for a rendered page, the body as it was served')
    .option('--screenshot', 'for a rendered page, its picture as PNG')
    .addOption(runOption())
    .action(lazily(() => import('./get.ts')));
  program
    .command('history <job> <url|gtin|sku>')
    .description("show a page's records, or a product, over the runs")
    .action(lazily(() => import('./history.ts')));
  program
    .command('compare <job...>')
    .description("show each product's offers across shops, cheapest first")
    .action(lazily(() => import('./compare.ts')));
  program
    .command('deliver <job>')
    .description("send the job's sinks what they missed while they were down")
    .option('--test', 'send each sink a test message instead')
    .option('--discard', 'drop what is kept for sinks that have left the job')
    .action(lazily(() => import('./deliver.ts')));
}
