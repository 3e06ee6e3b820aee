/** What a job has stored of one URL, or of one product. */
import { type Answer, type Capture, type Outcome, pageOf, readableOf } from '../archive/outcome.ts';
import type { Backend } from '../backends/ports.ts';
import { GossamerError } from '../errors.ts';
import { statesOfUrl } from '../frontier/requests.ts';
import { latestOutcomeOf, type UrlState } from '../frontier/url-state.ts';
import { outcomesOfUrl, type RunOutcome } from '../reader/url-history.ts';
import type { HistoryRow } from '../report/inspect/history.ts';
import { pageHistory, productHistory } from '../report/products/history.ts';
import type { Run } from '../run/run.ts';
import { parseWebUrl } from '../scope/url.ts';
import { isoTime } from '../wording.ts';

export interface GetOptions {
  /** For a rendered page, the body as it was served. */
  original?: boolean;
  /** For a rendered page, its picture as PNG. */
  screenshot?: boolean;
}

export interface StoredPage {
  /** It is that of an earlier run if this one did not get the page. */
  outcome: Outcome;
  answer: Answer;
  capture: Capture;
  /** Whatever is surprising about it. */
  warnings: string[];
}

const missing = (message: string): GossamerError => new GossamerError('NOT_FOUND', message);

/** All that has been asked of a URL, the latest first. It refuses a URL that no run has dealt with. */
async function lookUp(backend: Backend, { job, name }: Run, given: string): Promise<UrlState[]> {
  const url = parseWebUrl(given)?.href;
  if (!url) throw new GossamerError('USAGE', `"${given}" is not an http or https URL.`);
  const states = await statesOfUrl(backend.store, job, given);
  if (states.some(latestOutcomeOf)) return states;
  const what = states.length > 0 ? `${given} is waiting to be fetched` : `${name} has not fetched ${given}`;
  throw missing(`${what}. For more: "gossamer why ${name} ${url}"`);
}

function pageIn({ name, run: wanted }: Run, { run, outcome }: RunOutcome, options: GetOptions): StoredPage {
  const { url, disposition, reason = `code ${outcome.code}` } = outcome;
  const answer = pageOf(outcome);
  const miss =
    run < wanted || disposition === 'kept'
      ? `Run ${wanted} has not fetched ${url}`
      : `${url} ${disposition === 'failed' ? 'failed' : 'was disregarded'} in run ${run} (${reason})`;
  if (!answer) throw missing(`${miss}. For more: "gossamer why ${name} ${url}"`);
  const { status, location, checkedAt } = answer;
  if (location)
    throw missing(
      `${url} redirects with ${status} to ${location}. Try: "gossamer get ${name} ${location} --run ${wanted}"`,
    );
  const capture = options.screenshot ? answer.screenshot : options.original ? answer.body : readableOf(answer);
  if (!capture)
    throw missing(`${url} has no screenshot. Only a rendered page of a job with render.screenshot has one.`);
  const warnings = [
    ...(run < wanted || !outcome.answer ? [`${miss}. This is the page as of ${isoTime(checkedAt)}.`] : []),
    ...(status >= 400 ? [`The server answered ${status}. This is the body that came with it.`] : []),
  ];
  return { outcome, answer, capture, warnings };
}

/** The page as a run has it. */
export async function findPage(backend: Backend, run: Run, url: string, options: GetOptions = {}): Promise<StoredPage> {
  for (const state of await lookUp(backend, run, url))
    for await (const entry of outcomesOfUrl(backend, run.job, state.id, latestOutcomeOf(state)))
      if (entry.run <= run.run) return pageIn(run, entry, options);
  const others = `"gossamer history ${run.name} ${parseWebUrl(url)!.href}"`;
  throw missing(`Run ${run.run} of ${run.name} has not stored ${url}. For the runs that have: ${others}`);
}

/** What each run made of a page's records, or of the product with a GTIN, SKU or MPN. Oldest first. */
export async function findHistory(backend: Backend, latest: Run, wanted: string): Promise<HistoryRow[]> {
  const isUrl = /^ *https?:/i.test(wanted);
  const rows = isUrl
    ? await pageHistory(backend, latest, await lookUp(backend, latest, wanted))
    : await productHistory(backend, latest, wanted);
  if (rows.length > 0) return rows;
  throw missing(
    isUrl
      ? `The runs of ${latest.name} that met ${wanted} have been deleted.`
      : `No record of ${latest.name} has the GTIN, SKU or MPN "${wanted}". For a page, give its whole URL.`,
  );
}
