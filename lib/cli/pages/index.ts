import type { Command } from 'commander';
import { lazily, runOption, wholeNumber } from '../command.ts';

const SCRAPE_HELP = `
It obeys robots.txt. With --json, each page's line also has its title, links and records.

Examples:
  gossamer scrape https://example.com/docs/intro
  gossamer scrape https://example.com/app --render always --json`;

const MAP_HELP = `
It reads the page and the site's sitemaps. Only where they list nothing does it open a few more pages.
With --json, each line has a URL and its title.

Examples:
  gossamer map https://example.com/docs/
  gossamer map example.com --search pricing --limit 5`;

const EXTRACT_HELP = `
With no files, it reads the pages that the job has stored. It fetches nothing and changes nothing.

Examples:
  gossamer extract kettle.html --url https://shop.example/kettle
  gossamer extract saved/*.html.gz --job shops.yaml
  gossamer extract --job shops.yaml --run 2`;

export function pageCommands(program: Command): void {
  program
    .command('scrape [url...]')
    .description('print pages as Markdown, with no job and nothing stored')
    .option('--render [when]', 'pass pages through a browser: never, auto or always (default: never)')
    .option('--content <selector>', 'where the main content is (default: it is searched for)')
    .option('--exclude <selector>', 'leave these elements out', (selector, others: string[] = []) => [
      ...others,
      selector,
    ])
    .option('--no-links', 'leave out the addresses of links and images')
    .option('--job <file>', "use this job file's extractors and settings")
    .option('--contact <email|url>', 'sent in User-Agent and From')
    .option('--allow-private', "let redirects and a page's parts reach private addresses")
    .addHelpText('after', SCRAPE_HELP)
    .action(lazily(() => import('./scrape.ts')));
  program
    .command('map <url>')
    .description("list a site's URLs from its sitemaps and links, with no job")
    .option('--search <text>', 'only URLs whose path or title has some of these words, the best first')
    .option('--limit <n>', 'the most URLs to list (default: 5000)', wholeNumber)
    .option('--scope <mode>', "prefix, host or domain (default: prefix, the URL's folder)")
    .option('--max-time <time>', 'end after this long (default: 30s)')
    .option('--delay <ms>', 'a fixed delay after every response')
    .option('--contact <email|url>', 'sent in User-Agent and From')
    .option('--allow-private', 'let redirects and sitemaps reach private addresses')
    .addHelpText('after', MAP_HELP)
    .action(lazily(() => import('./map.ts')));
  program
    .command('extract')
    .description('try the extractors on saved pages, or on a stored run')
    .argument('[file...]', 'HTML or JSON files, plain or gzipped')
    .option('--url <url>', 'where the pages came from, for relative links and for "match"')
    .option('--job <file>', "use this job file's extractors, valves and filters (default: the product extractor)")
    .option('--name <name>', "the stored job to read, if it is not the job file's")
    .addOption(runOption())
    .addHelpText('after', EXTRACT_HELP)
    .action(lazily(() => import('./extract.ts')));
  program
    .command('robots <file> <url...>')
    .description('say whether a saved robots.txt allows each URL')
    .option('--agent <name>', 'the crawler that asks', 'Gossamer')
    .action(lazily(() => import('./robots.ts')));
}
