/** A live line on a terminal, and a plain line now and then in a pipe. */
import { commitsOf } from '../../archive/commits.ts';
import { isFinal, type Outcome } from '../../archive/outcome.ts';
import { padded } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import { heldHosts } from '../../frontier/hosts.ts';
import { readRun, type Run } from '../../run/run.ts';
import { formatDuration, formatSize } from '../../job/units.ts';
import { type Summary, summaryOf } from '../../report/status/summary.ts';
import { figure, hostName } from '../../wording.ts';
import { type Flags, suggestion } from '../command.ts';
import { counted, say, showLive } from '../output.ts';
import { followRate, type Rate } from './rate.ts';

export interface ProgressDisplay {
  start(run: Run): void;
  /** In this process, outcomes are heard of before they are committed. */
  onOutcome(outcome: Outcome): void;
  stop(): Promise<void>;
}

/** On a stack each look is billed, and only a terminal shows them all. */
const EVERY = process.stderr.isTTY ? 500 : 1000;
const PLAIN_EVERY = 10_000;
const HOSTS_EVERY = 5000;
const MOST_NOTICES = 10;
const LAG_WORTH_SAYING = 5000;

function progressLine(
  { state, counts }: Summary,
  done: number,
  { perSecond: rate, ageMs }: Rate,
  busiest: string[],
): string {
  const left = Math.max(0, counts.discovered - counts.future - done);
  const isMoving = state === 'RUNNING' && rate > 0;
  return [
    state === 'RUNNING' ? '' : state,
    `${counted(done, 'URL')} done, ${figure(left)} waiting`,
    counts.failed > 0 ? `${counts.failed} failed` : '',
    formatSize(counts.bytes),
    isMoving ? `${rate.toFixed(rate < 10 ? 1 : 0)}/s` : '',
    isMoving && left > 0 ? `${formatDuration(Math.max(1000, (1000 * left) / rate - ageMs))} left` : '',
    isMoving && ageMs >= LAG_WORTH_SAYING ? `counted ${formatDuration(ageMs)} ago` : '',
    isMoving ? busiest.join(' ') : '',
  ]
    .filter(Boolean)
    .join(' · ');
}

export function watchProgress(backend: Backend, flags: Flags): ProgressDisplay {
  const { clock, pace } = backend;
  const over = new AbortController();
  const notices = new Set<string>();
  const rateAt = followRate(2 * pace.commit);
  const heard = { settled: 0, succeeded: 0 };
  let watching: Promise<void> | undefined;

  /** Says the notices of commits made since a time, and returns the time of the last. */
  async function sayNotices(run: Run, since: number): Promise<number> {
    if (notices.size >= MOST_NOTICES) return since;
    for await (const commit of commitsOf(backend, run, padded(since))) {
      for (const notice of commit.notices)
        if (!notices.has(notice) && notices.add(notice).size <= MOST_NOTICES) say(notice);
      since = commit.at;
    }
    return since;
  }

  async function busiestHosts(run: Run): Promise<string[]> {
    const hosts = (await heldHosts(backend.store, run)).sort((a, b) => b.value.facts.pages - a.value.facts.pages);
    return [
      ...hosts.slice(0, 2).map(({ sort }) => hostName(sort)),
      ...(hosts.length > 2 ? [`+${hosts.length - 2}`] : []),
    ];
  }

  async function watch(started: Run): Promise<void> {
    const settledOf = ({ counts }: Summary): number => counts.succeeded + counts.failed + counts.disregarded;
    const began = clock.now();
    const first = await summaryOf(backend, started);
    const [base, fetched] = [settledOf(first), first.counts.succeeded];
    let since = began - 1000;
    let printedAt = began;
    let hostsAt = began - HOSTS_EVERY + 1000;
    let busiest: string[] = [];
    let wasPaused = false;
    for (rateAt(began, fetched); !over.signal.aborted; await clock.sleep(EVERY, over.signal)) {
      const run = await readRun(backend, started);
      const summary = await summaryOf(backend, run);
      const now = clock.now();
      since = await sayNotices(run, since);
      if (now - hostsAt >= HOSTS_EVERY) [hostsAt, busiest] = [now, await busiestHosts(run)];
      if (run.state === 'PAUSED' && !wasPaused) {
        say(`Paused. ${run.reason ? `${run.reason} ` : ''}Waiting for: ${suggestion(flags, 'resume', run.name)}`);
      }
      wasPaused = run.state === 'PAUSED';
      const done = Math.max(settledOf(summary), base + heard.settled);
      const rate = rateAt(now, Math.max(summary.counts.succeeded, fetched + heard.succeeded));
      // Only a stack's count lags behind its crawl.
      const line = progressLine(summary, done, flags.stack ? rate : { ...rate, ageMs: 0 }, busiest);
      if (process.stderr.isTTY) showLive(line);
      else if (now - printedAt >= PLAIN_EVERY && !wasPaused) {
        printedAt = now;
        say(line);
      }
    }
    await sayNotices(started, began - 1000);
  }

  return {
    // The crawl meets any fault of the back end too, and reports it.
    start: (run) => void (watching = watch(run).catch(() => undefined)),
    onOutcome({ kind, disposition }) {
      heard.settled += Number(!kind && isFinal(disposition));
      heard.succeeded += Number(!kind && disposition === 'succeeded');
    },
    async stop() {
      over.abort();
      await watching;
      if (process.stderr.isTTY) showLive('');
    },
  };
}
