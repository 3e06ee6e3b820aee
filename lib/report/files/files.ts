/** The logs and reports of a run, as files beside its WARC files. */
import { gzipSync } from 'node:zlib';
import { hasWaiting } from '../../archive/outcome.ts';
import { joinLines } from '../../archive/sort-lines.ts';
import type { Backend } from '../../backends/ports.ts';
import { createAdmission } from '../../frontier/admission.ts';
import { urlStore } from '../../frontier/url-store.ts';
import { countFields, type FieldCounts, filledFieldsOf } from '../../pipeline/filled-fields.ts';
import type { Notice } from '../../pipeline/plugins/define.ts';
import { inOrderOfTime, openReader } from '../../reader/run-reader.ts';
import type { Run } from '../../run/run.ts';
import { loadRoots, type Settings } from '../../seeds/settings.ts';
import { countGaps, createGapFinder } from '../check/gaps.ts';
import { readRunStatus } from '../status/run-status.ts';
import { noRecordWarnings, noticesOf, seedWarningsOf, warningsOf } from '../status/warnings.ts';
import { configurationOf } from './configuration.ts';
import { journalLines, outcomeLines, waitingLines } from './journal.ts';
import { type LogLine, logLines, type LogName, URL_LOGS, urlLines } from './logs.ts';
import { reportFolder } from './manifest.ts';
import { counted } from '../../wording.ts';
import { backlogsOf, type Bounds, enterOutcome, type ReportData, seedRowsOf } from './report-data.ts';
import { REPORTS } from './reports.ts';
import { newStatistics } from './run-statistics.ts';

/** The error logs and the journal are gathered while the crawl log is written. One that outgrows this gets a pass of its own. */
const MOST_HELD = 8_000_000;

const gzipped = (text: string | Buffer): Buffer => gzipSync(text, { level: 1 });
const textOf = (lines: LogLine[]): string => lines.map(({ text }) => `${text}\n`).join('');

const lostSeedsText = (lost: number, job: string): string =>
  `The stored seed list was damaged, and has lost ${counted(lost, 'seed')}. Crawling with the job's file brings back those that it names. "gossamer seeds list ${job}" shows what is left.`;

export interface Writing {
  backend: Backend;
  run: Run;
  settings: Settings;
  bounds: Bounds;
  /** Hears of each file once it is stored. */
  onFile(name: string): void;
  /** Hears what the pages together show, as soon as that is known. */
  onWarnings(warnings: string[], notices: Notice[]): Promise<void>;
  onCounts(counts: Pick<Run, 'gaps' | 'fields'>): Promise<void>;
}

async function put({ backend, run, onFile }: Writing, name: string, content: string | AsyncIterable<Buffer>) {
  await backend.blobs.put(reportFolder(run) + name, typeof content === 'string' ? [Buffer.from(content)] : content);
  onFile(name);
}

/** Hands each current outcome to the report data on the way. */
async function writeLogs(
  writing: Writing,
  reportData: Pick<ReportData, 'statistics' | 'seeds'>,
  warnings: string[],
): Promise<void> {
  const { backend, run, bounds } = writing;
  const reader = await openReader(backend, run);
  const roots = await loadRoots(backend.blobs, run.job, writing.settings);
  const admission = createAdmission(writing.settings.job, roots, run.startedAt);
  const gapFinder = createGapFinder(admission, { mostUrls: bounds.rows, mostPages: 1, withWaiting: false });
  const held = new Map(URL_LOGS.filter((log) => log !== 'crawl').map((log) => [log, '']));
  const fieldCounts: FieldCounts = new Map();
  const journal = { members: [] as Buffer[], size: 0 };

  async function* crawlLog(): AsyncGenerator<Buffer> {
    for (const commit of reader.commits) {
      bounds.check();
      const all = inOrderOfTime(await reader.outcomesOf(commit));
      const [current, outcomes] = [all.filter(reader.isCurrent), all.filter(({ amends }) => !amends)];
      for (const outcome of await reader.withoutCopies(current)) {
        enterOutcome(reportData, outcome);
        for (const record of outcome.pageState?.records ?? []) countFields(fieldCounts, record);
      }
      for (const outcome of current) gapFinder.enter(outcome);
      for (const [log, text] of held) {
        if (text.length <= MOST_HELD)
          held.set(log, text + textOf(urlLines(log, outcomes, commit.worker, reader.isLastFetch)));
      }
      if (journal.size <= MOST_HELD) {
        const lines = outcomes.flatMap((outcome) => outcomeLines(outcome, reader.isLastFetch(outcome)));
        journal.members.push(gzipped(lines.map((line) => `${line}\n`).join('')));
        journal.size += journal.members.at(-1)!.length;
      }
      yield Buffer.from(textOf(urlLines('crawl', outcomes, commit.worker, reader.isLastFetch)));
    }
  }

  async function* byItself(log: LogName): AsyncGenerator<Buffer> {
    for await (const lines of logLines(reader, log, run.startedAt)) {
      bounds.check();
      yield Buffer.from(textOf(lines));
    }
  }

  async function* wholeJournal(): AsyncGenerator<Buffer> {
    const isHeld = journal.size <= MOST_HELD;
    if (isHeld) yield Buffer.concat(journal.members);
    if (isHeld && !hasWaiting(run.totals.counts)) return;
    for await (const text of joinLines((isHeld ? waitingLines : journalLines)(backend, run))) {
      bounds.check();
      yield gzipped(text);
    }
  }

  await put(writing, 'crawl.log', crawlLog());
  const undecided = await urlStore(backend.store, run.job).read(gapFinder.undecided());
  const settled = new Set(undecided.flatMap((item) => (item?.value.run === run.run ? item.value.id : [])));
  const gaps = [...gapFinder.gaps(settled)];
  const fields = fieldCounts.size > 0 ? filledFieldsOf(fieldCounts, writing.settings.job.extract) : undefined;
  await writing.onCounts({ gaps: countGaps(gaps), fields });
  await writing.onWarnings(
    [
      ...warnings,
      ...seedWarningsOf(gaps),
      ...warningsOf(reportData.statistics),
      ...noRecordWarnings(reportData.statistics, writing.settings.job),
    ],
    noticesOf(reportData.statistics),
  );
  for (const [log, text] of held)
    if (text !== '') await put(writing, `${log}.log`, text.length > MOST_HELD ? byItself(log) : text);
  await put(writing, 'progress-statistics.log', byItself('progress-statistics'));
  await put(writing, 'frontier.recover.gz', wholeJournal());
}

/** A log or report that would be empty is left out. The manifest is the caller's to write. */
export async function writeReportFiles(writing: Writing): Promise<void> {
  const { backend, run, settings, bounds } = writing;
  let { lost } = settings.seeds;
  const pages = {
    statistics: newStatistics(bounds.rows),
    seeds: await seedRowsOf(backend, run, settings, bounds.rows, (unread) => (lost = unread)),
  };
  await put(writing, 'job.json', configurationOf(settings.job));
  await writeLogs(writing, pages, lost ? [lostSeedsText(lost, run.name)] : []);

  const summary = await readRunStatus(backend, run);
  summary.warnings = [...new Set([...summary.warnings, ...warningsOf(pages.statistics)])];
  const hasQueues = hasWaiting(run.totals.counts);
  const left = hasQueues ? await backlogsOf(backend, run, bounds) : { queues: new Map(), exhausted: 0 };
  for (const [name, make] of Object.entries(REPORTS)) {
    const { values, lines } = make({ summary, ...pages, ...left });
    if (values.length > 0 && (name !== 'frontier' || hasQueues))
      await put(writing, `${name}-report.txt`, `${lines.join('\n')}\n`);
  }
}
