/** The tools that read what a job has stored. */
import * as z from 'zod';
import { readDocument } from '../../archive/bodies.ts';
import { watchDamage } from '../../archive/damage.ts';
import { isProvisional } from '../../archive/lists.ts';
import type { Outcome } from '../../archive/outcome.ts';
import { changeRows, recordRows } from '../../archive/rows.ts';
import { verdictOf } from '../../archive/verdict.ts';
import { openRun } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import { toMarkdown } from '../../markdown/index.ts';
import { findPage } from '../../operations/lookup.ts';
import { pageOfRows, readCursor } from '../../operations/paging.ts';
import { checkSelectors } from '../../operations/scrape/read.ts';
import { markdownOptionsOf } from '../../pipeline/extractors/markdown-options.ts';
import { openReader } from '../../reader/run-reader.ts';
import { isLimit } from '../../run/limits.ts';
import type { Run } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import { counted } from '../../wording.ts';
import type { Call } from '../route.ts';
import { firstThatFit, fittedRow, rows } from './rows.ts';
import { pieceOf, textInput, textOf, textOutput } from './text.ts';
import { incomplete, job, limit, LONGEST_CALL, nextOffset, offset, run, sentences, tool, url } from './tool.ts';

function lackOf({ state, exit, gaps, totals }: Run): string | undefined {
  if (state !== 'FINISHED') return 'The run has not finished, so more may come.';
  if (isLimit(exit) || exit === 'FINISHED_ABORTED') return 'The run ended before it had fetched all that it found.';
  return gaps || totals.counts.failed > 0 ? 'The run lacks some pages. `status` says why.' : undefined;
}

const listInput = z.strictObject({
  job,
  run,
  limit: limit(50),
  cursor: z.string().optional().describe('Where to go on: the `nextCursor` of the answer before.'),
});

const listOutput = {
  run: z.number(),
  nextCursor: z.string().optional().describe('Present if there are more. Pass it as `cursor`.'),
  incomplete,
};

/** A cursor stays with its run, though a later one has begun. */
async function listRows(
  { job, run: number, limit, cursor }: z.output<typeof listInput>,
  { callers: { backend }, pageBytes: bytes }: Call,
  rowsOf: (outcome: Outcome, run: Run) => object[],
) {
  const of = await openRun(backend, job, cursor === undefined ? number : readCursor(cursor).run);
  const { storage, found } = watchDamage(backend);
  const reader = await openReader(storage, of);
  const { rows, next } = await pageOfRows(reader, { cursor, limit, bytes }, async (commit) =>
    (await reader.withoutCopies(await reader.pagesOf(commit)))
      .flatMap((outcome) => rowsOf(outcome, of))
      .map((row) => () => fittedRow(row, bytes)),
  );
  const damage =
    found.size > 0 && `Rows are missing, since ${counted(found.size, 'stored file is', 'stored files are')} damaged.`;
  return {
    rows,
    run: of.run,
    nextCursor: next,
    incomplete: sentences(next && 'Cut: call again with `cursor` for more.', lackOf(of), damage),
  };
}

export const records = tool({
  title: "List a job's records",
  description: "Lists the records that a job's extractor has taken from its pages, as they stand in a run.",
  input: listInput,
  output: z.object({ records: rows, ...listOutput }),
  async run(input, call) {
    const { rows, ...rest } = await listRows(input, call, recordRows);
    const none =
      rows.length === 0 &&
      'There are no records. A job has some only if its `extractor` finds any, which `extract` shows.';
    return { records: rows, ...rest, incomplete: sentences(none, rest.incomplete) };
  },
});

/** A record that seems to be added or removed may only have moved, which is known when the run ends. */
const finalChanges = (outcome: Outcome, { run, state }: Run): object[] =>
  run > 1 && state !== 'FINISHED' && isProvisional(outcome) ? [] : changeRows(outcome);

export const changes = tool({
  title: 'List what has changed',
  description:
    'Lists what a run found added, changed or removed since the run before: records with the old and new value of each field, or pages if the job has no extractor.',
  input: listInput,
  output: z.object({ changes: rows, ...listOutput }),
  async run(input, call) {
    const { rows, ...rest } = await listRows(input, call, finalChanges);
    return { changes: rows, ...rest };
  },
});

function pageRows(outcome: Outcome): object[] {
  const { result, lack } = verdictOf(outcome);
  return [
    {
      url: outcome.url,
      result,
      title: outcome.answer?.title,
      location: outcome.answer?.location,
      problem: lack?.reason,
    },
  ];
}

export const pages = tool({
  title: "List a job's pages",
  description:
    'Lists the URLs that a run has dealt with, each with its result, and its `problem` if it failed or is not whole.',
  input: listInput,
  output: z.object({ pages: rows, ...listOutput }),
  async run(input, call) {
    const { rows, ...rest } = await listRows(input, call, pageRows);
    return { pages: rows, ...rest };
  },
});

export const read = tool({
  title: 'Read a stored page',
  description:
    'Returns a page that a job has stored, as Markdown, without fetching it. `search` and `pages` give the URLs.',
  input: z.strictObject({ job, url, run, ...textInput }),
  output: textOutput.extend({ fetchedAt: z.string() }),
  async run(request, { callers: { backend } }) {
    checkSelectors({ content: request.selector });
    const of = await openRun(backend, request.job, request.run);
    const { outcome, answer, capture, warnings } = await findPage(backend, of, request.url);
    const page = await readDocument(backend.blobs, of.job, capture);
    const own = markdownOptionsOf((await readSettings(backend, of.job)).job.extract)(page.url);
    const text = await textOf(
      page,
      await toMarkdown(page, { ...own, content: request.selector ?? own.content }),
      request,
    );
    const piece = pieceOf({ ...text, problem: text.problem ?? verdictOf(outcome).lack?.reason }, request);
    return {
      ...piece,
      fetchedAt: new Date(answer.checkedAt).toISOString(),
      incomplete: sentences(piece.incomplete, ...warnings),
    };
  },
});

/** The work goes on, so that the next call finds more of it done. */
async function inTime<T>(work: Promise<T>, { callers: { backend }, signal }: Call): Promise<T> {
  const over = new AbortController();
  signal.addEventListener('abort', () => over.abort(), { signal: over.signal });
  const late = backend.clock.sleep(LONGEST_CALL, over.signal).then(() => {
    throw new GossamerError(
      'BUSY',
      "The job's pages are still being indexed. Ask again, and it goes on from where it is.",
    );
  });
  return Promise.race([work, late]).finally(() => over.abort());
}

export const search = tool({
  title: "Search a job's pages",
  description:
    'Searches the text and records that a job has stored, and returns the best pages, each with the passage that matches and a link to cite. It is no web search: `crawl` the site first.',
  input: z.strictObject({
    job,
    query: z.string().min(1).max(2000).describe('Words, a question, or a "phrase in quotes".'),
    run,
    limit: limit(5),
    offset,
  }),
  output: z.object({ hits: rows, total: z.number(), nextOffset, incomplete }),
  async run({ job, query, run, limit, offset }, call) {
    const { backend } = call.callers;
    const of = await openRun(backend, job, run);
    const { searchRun } = await import('../../operations/search.ts');
    const onProgress = (done: number, total: number): void => call.progress?.(done, total, 'Indexing the pages');
    const {
      hits: found,
      total,
      isPartial,
    } = await inTime(searchRun(backend, of, query, { limit, offset, onProgress }), call);
    const hits = firstThatFit(
      found.map((hit) => fittedRow(hit, call.pageBytes)),
      call.pageBytes,
    );
    const end = offset + hits.length;
    return {
      hits,
      total,
      nextOffset: end < total ? end : undefined,
      incomplete: sentences(isPartial && 'No page has all of the words, so these have some of them.', lackOf(of)),
    };
  },
});
