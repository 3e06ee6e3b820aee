import type { Command } from 'commander';
import { lazily, wholeNumber } from '../command.ts';

const CRAWL_HELP = `
It continues the job's unfinished run, or one whose limit has been raised, and otherwise starts a new one.
Ctrl-C pauses. Flags override the job file.

Examples:
  gossamer crawl https://example.com/docs/ --max-pages 500
  gossamer crawl seeds.csv --scope host --contact you@example.com
  gossamer crawl shops.yaml --stack Gossamer --detach`;

const SERVE_HELP = `
It starts each job when its schedule says, imports the seed files dropped in its inbox, and notices job files that
are added, changed or removed. Ctrl-C pauses the runs, and the next "serve" goes on with them.
With --stack it only serves the console: the stack runs its own schedules and inbox.
The console asks for a token, which is in the address that is printed. GOSSAMER_TOKEN sets one of your own.
The same port answers Firecrawl's v2 protocol under /v2, and MCP at /mcp, to "Authorization: Bearer TOKEN".`;

const MCP_HELP = `
An assistant starts it, and can then scrape, map, crawl, search and extract. Its crawls and schedules run for as long as
this process or a "gossamer serve" does, and go on with the next. With --stack the stack runs them.

Example, for Claude Code:
  claude mcp add gossamer -- npx gossamer mcp --data ~/gossamer-data --contact you@example.com`;

/** The owner's terms for whoever comes through the HTTP API or MCP. */
const forCallers = (command: Command): Command =>
  command
    .option('--allow-private', 'let callers reach private and loopback addresses')
    .option('--contact <email|url>', "sent in User-Agent and From, in callers' requests")
    .option('--delay <ms>', "a fixed delay after every response, in callers' requests");

export function runningCommands(program: Command): void {
  program
    .command('crawl')
    .description('crawl from URLs, a seed file, a job file or a stored job')
    .argument('<source...>', 'URLs, seed files, one job file, or the name of a job')
    .option('--name <name>', "the job's name (default: the file's name, or the first seed's host)")
    .option('--scope <mode>', "prefix, host, domain or any (default: prefix, the seed's folder)")
    .option('--delay <ms>', "a fixed delay after every response (default: 5 × the fetch's time, within 1 to 30 s)")
    .option('--max-pages <n>', 'fetch exactly this many pages')
    .option('--max-hops <n>', 'links from a seed (default: to the end of every list)')
    .option('--max-bytes <size>', 'end after this much, such as 2GB')
    .option('--max-time <time>', 'end after this long, such as 90m')
    .option('--max-cost <dollars>', 'end when the run has cost this much on AWS')
    .option('--embeds', 'also fetch images, styles and scripts')
    .option('--check-links', 'ask for the status of links that leave the scope, without crawling them')
    .option('--render <when>', 'pass pages through a browser: never, auto or always (default: never)')
    .option('--nofollow <which>', 'obey nofollow on a page, on all links too, or none (default: page)')
    .option('--contact <email|url>', 'sent in User-Agent and From')
    .option('--allow-private', 'let the crawl reach private and loopback addresses')
    .option('--workers <n>', 'how many hosts are fetched at once (default: 256)')
    .option('--new-run', 'start a new run even if the last could go on under a higher limit')
    .option('--detach', 'on a stack, return once the run has started')
    .addHelpText('after', CRAWL_HELP)
    .action(lazily(() => import('./crawl.ts')));
  program
    .command('pause <job>')
    .description('let the requests in flight end, and make no more')
    .option('--wait', 'return only when it is PAUSED')
    .action(lazily(() => import('./control.ts'), 'pause'));
  program
    .command('resume <job>')
    .description('go on after a pause')
    .action(lazily(() => import('./control.ts'), 'resume'));
  program
    .command('stop <job>')
    .description('end the run, keeping what it has')
    .option('--wait', 'return only when it is FINISHED')
    .action(lazily(() => import('./control.ts'), 'stop'));
  program
    .command('workers <job> [change]')
    .description('show or change how many hosts are fetched at once: N, +N or -N; 0 stops them all')
    .action(lazily(() => import('./control.ts'), 'workers'));
  forCallers(program.command('serve [dir]'))
    .description(
      'run the schedules and inboxes of a folder of job files (default: this one), with a web console and an API',
    )
    .option('--port <n>', "the console's port; 0 takes any free one", wholeNumber, 8765)
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .addHelpText('after', SERVE_HELP)
    .action(lazily(() => import('./serve.ts')));
  forCallers(program.command('mcp'))
    .description('be an MCP server for an assistant, on standard input and output')
    .addHelpText('after', MCP_HELP)
    .action(lazily(() => import('./mcp.ts')));
}
