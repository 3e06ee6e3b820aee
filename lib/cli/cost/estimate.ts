import { DEFAULT_MAX_COST } from '../../backends/aws/resources.ts';
import { costOf, itemised, PRICES } from '../../backends/prices.ts';
import { jobNamed } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import { loadJobFile } from '../../job/file.ts';
import { usesBrowser } from '../../job/needs.ts';
import type { Job } from '../../job/schema.ts';
import { isFile } from '../../job/seed.ts';
import { formatDuration, formatSize } from '../../job/units.ts';
import { estimate } from '../../report/cost/estimate.ts';
import { readSettings } from '../../seeds/settings.ts';
import { type Flags, withBackend } from '../command.ts';
import { counted, print, say, table } from '../output.ts';

type EstimateFlags = Flags &
  Record<'pages' | 'hosts', number> &
  Partial<Record<'fetchTime' | 'pageSize' | 'renderTime' | 'rendered' | 'memory' | 'concurrency', number>> & {
    recrawl?: boolean;
  };

const dollars = (amount: number): string =>
  `$${amount.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: amount < 1 ? 5 : 2 })}`;

function spoken(seconds: number): string {
  const units = [
    ['day', 86_400],
    ['hour', 3600],
    ['minute', 60],
  ] as const;
  const [unit, length] = units.find(([, length]) => seconds >= 2 * length) ?? ['second', 1];
  return counted(Number((seconds / length).toPrecision(2)), unit);
}

function refuse(message: string): never {
  throw new GossamerError('USAGE', message);
}

function check({ pages, hosts, pageSize = 1, rendered = 100, memory, concurrency }: EstimateFlags): void {
  if (pages < 1 || hosts < 1 || pageSize < 1) refuse('--pages, --hosts and --page-size must each be 1 or more.');
  if (hosts > pages)
    refuse(`${hosts} hosts cannot share ${counted(pages, 'page')}. --pages counts those of all hosts.`);
  if (rendered > 100) refuse('--rendered is a percentage, from 0 to 100.');
  if (memory !== undefined && (memory < 256 || memory > 10_240)) refuse('--memory must be from 256 to 10240.');
  if (concurrency !== undefined && (concurrency < 2 || concurrency > 1000))
    refuse('--concurrency must be from 2 to 1000.');
}

function checkAgainst({ workers, fetch }: Job, path: string, { pageSize = 0, fetchTime = 0 }: EstimateFlags): void {
  const longest = Math.min(fetch.headersTimeout || Infinity, fetch.timeout || Infinity);
  if (workers === 0) refuse(`${path} has workers: 0, so it would fetch nothing.`);
  if (pageSize * 1000 > fetch.maxSize)
    refuse(
      `${path} takes no page over ${formatSize(fetch.maxSize)}. --page-size is in KB. Lower it, or raise fetch.maxSize.`,
    );
  if (fetchTime > longest)
    refuse(
      `${path} waits ${formatDuration(longest)} for an answer. Lower --fetch-time, or raise the timeouts under fetch.`,
    );
}

async function jobToEstimate(flags: Flags, nameOrFile: string): Promise<Job> {
  if (isFile(nameOrFile) || /\.(ya?ml|json)$|[/\\]/i.test(nameOrFile)) return loadJobFile(nameOrFile).job;
  return withBackend(
    flags,
    async (backend) => (await readSettings(backend, (await jobNamed(backend, nameOrFile)).id)).job,
  );
}

export async function run(flags: EstimateFlags, path: string): Promise<void> {
  check(flags);
  const job = await jobToEstimate(flags, path);
  checkAgainst(job, path, flags);
  const { hosts, memory, concurrency, fetchTime: fetchMs, pageSize: kilobytes, recrawl: isRecrawl } = flags;
  const estimated = estimate(job, {
    pages: flags.pages,
    hosts,
    memory,
    concurrency,
    fetchMs,
    kilobytes,
    isRecrawl,
    renderMs: flags.renderTime,
    renderedPercent: flags.rendered,
  });
  const { pages, seconds, usage } = estimated;
  const cost = costOf(usage);
  const breakdown = itemised(usage);
  const text = [
    `${counted(pages, 'page')} on ${counted(hosts, 'host')}: about ${dollars(cost)} and ${spoken(seconds)}.`,
    '',
    table(breakdown.map(({ item, amount, cost }) => [`  ${item}`, Math.ceil(amount), dollars(cost)])),
    '',
    `That is ${dollars((cost * 1e6) / pages)} a million pages, at list prices of ${PRICES.date} in ${PRICES.region}.`,
    'Storage and CloudWatch metrics come on top.',
  ];
  await print(flags, { job: job.name, pages, hosts, cost, seconds, breakdown, prices: PRICES.date }, text.join('\n'));

  const cap = job.limits.cost ?? DEFAULT_MAX_COST;
  if (!usesBrowser(job) && (flags.renderTime ?? flags.rendered) !== undefined)
    say('The job renders no page, so --render-time and --rendered change nothing.');
  if (pages < flags.pages) say(`The job's limits allow only ${counted(pages, 'page')}.`);
  if (cost > cap) {
    const whose = job.limits.cost === undefined ? "a stack's default cap" : "the job's cap";
    say(`The run would end early, at ${whose} of ${dollars(cap)}. Raise limits.cost to let it finish.`);
  }
  if (seconds * 1000 > (job.limits.time ?? Infinity)) say("The run would end early, at the job's time limit.");
}
