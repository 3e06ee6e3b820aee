/** What became of a URL in a job's latest run, and how the crawl came to it. */
import { Code, type Entry, type FinalDisposition, type Outcome } from '../../archive/outcome.ts';
import { createRecall } from '../../archive/recall.ts';
import type { Backend } from '../../backends/ports.ts';
import { GossamerError } from '../../errors.ts';
import { type Admission, createAdmission, NOWHERE } from '../../frontier/admission.ts';
import { statesOfUrl } from '../../frontier/requests.ts';
import type { UrlState } from '../../frontier/url-state.ts';
import { urlStore } from '../../frontier/url-store.ts';
import { parseSeed } from '../../job/seed.ts';
import { openReader } from '../../reader/run-reader.ts';
import type { Run } from '../../run/run.ts';
import type { Target } from '../../scope/url.ts';
import { loadRoots, readSettings } from '../../seeds/settings.ts';
import { isoTime } from '../../wording.ts';
import { meaningOf } from '../files/codes.ts';
import { type Obstacle, runObstacles, type Wait, waitOf } from './wait.ts';

export interface Settled {
  state: FinalDisposition;
  code: number;
  meaning: string;
  at?: string;
  /** Whether a request was made for it. */
  fetched: boolean;
  attempts?: number;
  reason?: string;
  type?: string;
  bytes?: number;
  location?: string;
  notes?: string[];
}

export type UrlStatus =
  | Settled
  | ({ state: 'waiting' } & Partial<Wait> & Pick<Wait, 'waitingFor'>)
  | { state: 'refused'; code: number; rule: string }
  /** Only links that `nofollow` kept the crawl from lead to it. */
  | { state: 'nofollow' }
  /** A page links to it and the job as it stands would take it, so the job has changed since. */
  | { state: 'passed-over' }
  /** `rule` would have refused it even so. */
  | { state: 'never-linked'; rule?: string };

export type Explanation = UrlStatus & {
  url: string;
  run: number;
  /** An earlier run that met it, where this one has not queued it. */
  lastRun?: number;
  hopPath?: string;
  via?: string;
  /** From the seed to the URL itself. */
  trail: string[];
};

interface UrlQuery {
  backend: Backend;
  run: Run;
  admission: Admission;
  target: Target;
}

const LONGEST_TRAIL = 200;

/** A sitemap has an item of its own, which stands for the URL unless that is also a page of the same run. */
async function stateOf({ store }: Backend, job: string, id: string): Promise<UrlState | undefined> {
  const [page, sitemap] = await urlStore(store, job).read([id, `${id}.map`]);
  return (sitemap && sitemap.value.run > (page?.value.run ?? 0) ? sitemap : page)?.value;
}

async function trailOf({ backend, run, admission }: UrlQuery, last: Entry): Promise<string[]> {
  const trail = [last.url];
  let entry: Entry | undefined = last;
  while (entry?.via && !trail.includes(entry.via) && trail.length < LONGEST_TRAIL) {
    trail.unshift(entry.via);
    const from = admission.identify(entry.via);
    entry = from && (await stateOf(backend, run.job, from.id));
  }
  // robots.txt has no item, so the way through a sitemap breaks off there.
  return last.seed && !trail.includes(last.seed) ? [last.seed, ...trail] : trail;
}

const settledAs = (
  state: FinalDisposition,
  code: number,
  { at, ms, attempt, reason, answer, notes }: Partial<Outcome> = {},
): Settled => ({
  state,
  code,
  meaning: meaningOf(code),
  at: at === undefined ? undefined : isoTime(at),
  // The address guard refuses as the connection is about to be made, so its outcomes are timed too.
  fetched: ms !== undefined && code !== Code.outOfScope,
  attempts: attempt,
  reason,
  type: answer?.type,
  bytes: answer?.bytes,
  location: answer?.location,
  notes,
});

async function statusOf({ backend, run }: UrlQuery, state: UrlState): Promise<UrlStatus> {
  if (state.slot || !state.result) return { state: 'waiting', ...(await waitOf(backend, run, state)) };
  const outcome = await createRecall(backend, run.job)(state.id, state.outcome);
  return settledAs(state.result.disposition as FinalDisposition, state.result.code, outcome);
}

/** The entry that a page's link, embed or redirect to the target would have had. */
function linkIn(
  { admission, target }: UrlQuery,
  page: Outcome,
  leadsThere: (url?: string) => boolean,
): Entry | undefined {
  if (!page.answer) return undefined;
  if (leadsThere(page.answer.location)) return admission.step(page, target, 'R');
  if (page.links?.some(leadsThere)) return admission.step(page, target, 'L');
  return page.embeds?.some(leadsThere) ? admission.step(page, target, 'E') : undefined;
}

/** A refused link, like a fetch of robots.txt, leaves no item, so the run's indexes are searched. */
async function search(query: UrlQuery): Promise<[UrlStatus, Entry] | undefined> {
  const { backend, run, admission, target } = query;
  const hostname = target.host.replace(/^www\d*\.|#.*/g, '');
  const mayBeRobots = target.url.endsWith('/robots.txt');
  const leadsThere = (url?: string): boolean =>
    url !== undefined && url.includes(hostname) && admission.identify(url)?.id === target.id;
  let linked: Entry | undefined;
  let unfollowed: Entry | undefined;
  const reader = await openReader(backend, run);
  for (const commit of reader.commits) {
    for (const outcome of await reader.outcomesOf(commit)) {
      const { id, kind, disposition, code } = outcome;
      if (kind === 'robots' && id === target.id && disposition !== 'retry')
        return [settledAs(disposition as FinalDisposition, code, outcome), outcome];
      if (!kind) linked ??= linkIn(query, outcome, leadsThere);
      if (!unfollowed && outcome.unfollowed?.some(leadsThere)) unfollowed = admission.step(outcome, target, 'L');
    }
    if (linked && !mayBeRobots) break;
  }
  const entry = linked ?? unfollowed;
  if (!entry) return undefined;
  const refusal = admission.refusal(entry);
  if (refusal) return [{ state: 'refused', code: refusal.code, rule: refusal.rule }, entry];
  return [{ state: linked ? 'passed-over' : 'nofollow' }, entry];
}

const notYetLoaded: Obstacle = { cause: 'queue', text: 'it is a seed that the run has not loaded yet' };

export async function explainUrl(backend: Backend, run: Run, url: string): Promise<Explanation> {
  const settings = await readSettings(backend, run.job);
  const roots = await loadRoots(backend.blobs, run.job, settings);
  const admission = createAdmission(settings.job, roots, backend.clock.now());
  const written = parseSeed(url);
  const target = admission.identify('url' in written ? written.url : url);
  if (!target) throw new GossamerError('USAGE', `"${url.slice(0, 200)}" is not an http or https URL.`);
  const query = { backend, run, admission, target };

  const own = await stateOf(backend, run.job, target.id);
  const state = own?.run === run.run ? own : ((await statesOfUrl(backend.store, run.job, target.url))[0] ?? own);
  const about = { url: target.url, run: run.run, lastRun: state?.run === run.run ? undefined : state?.run };
  const told = async (status: UrlStatus, entry: Entry): Promise<Explanation> => ({
    ...about,
    ...status,
    hopPath: entry.path,
    via: entry.via,
    trail: await trailOf(query, entry),
  });
  if (state?.run === run.run) return told(await statusOf(query, state), state);
  if (roots('seed', target.url))
    return told({ state: 'waiting', waitingFor: [...runObstacles(run), notYetLoaded] }, admission.start(target));
  const found = await search(query);
  if (found) return told(...found);
  const rule = admission.refusal({ ...admission.start(target), path: 'L', root: NOWHERE })?.rule;
  return { ...about, state: 'never-linked', rule, trail: [] };
}
