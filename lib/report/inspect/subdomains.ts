/** Every host that a discovery job knows: where it was first seen, and whether it answered in a run. */
import type { Storage } from '../../archive/commits.ts';
import { countsOf } from '../../archive/counts.ts';
import { Code, type Outcome } from '../../archive/outcome.ts';
import { openReader } from '../../reader/run-reader.ts';
import { hostKey, parseWebUrl } from '../../scope/url.ts';
import { domainMatcher } from '../../seeds/domains.ts';
import { seedsOf, type Settings, sourceOf } from '../../seeds/settings.ts';

export interface Subdomain {
  /** With its port, where that is not the scheme's own. */
  host: string;
  url: string;
  /** `FILE:LINE`, the URL of a page, `job file` or `added`. */
  firstSeen: string;
  /** A crawled page named it first. */
  linked: boolean;
  /** Whether any HTTP response came, robots.txt's included. It is null if the run has not tried the host. */
  answers: boolean | null;
  pages: number;
  /** Of its first page. */
  status?: number;
  title?: string;
  redirect?: string;
  /** Why it gave no page. */
  reason?: string;
}

function note(row: Subdomain, outcome: Outcome): void {
  const { kind, code, ms, disposition, answer, reason } = outcome;
  // The address guard's refusal is timed like a request, though none was made.
  if ((ms !== undefined && code !== Code.outOfScope) || answer) row.answers = row.answers === true || code > 0;
  if (kind || disposition === 'retry') return;
  row.pages += countsOf(outcome).pages ?? 0;
  if (row.status !== undefined) return;
  if (answer) Object.assign(row, { status: answer.status, title: answer.title, redirect: answer.location, reason });
  else row.reason ??= reason;
}

/** In order of name. Hosts whose seeds an operator has removed are left out. `run` is absent before the first. */
export async function subdomainsOf(
  storage: Storage,
  job: string,
  settings: Settings,
  run?: number,
): Promise<Subdomain[]> {
  const isWanted = domainMatcher(settings.job.discover?.domains ?? []);
  const rows = new Map<string, Subdomain>();
  const removed = new Set<string>();

  function list(address: string, firstSeen: string, linked: boolean): void {
    const url = parseWebUrl(address);
    const key = url && hostKey(url);
    if (!key || rows.has(key) || (linked && removed.has(key)) || !isWanted(key)) return;
    rows.set(key, { host: key.replace('#', ':'), url: `${url.origin}/`, firstSeen, linked, answers: null, pages: 0 });
  }

  for await (const seed of seedsOf(storage.blobs, job, settings)) {
    if (seed.removed) removed.add(hostKey(new URL(seed.url)));
    else list(seed.url, sourceOf(seed), seed.linked === true);
  }
  const reader = await openReader(storage, { job, run: run ?? 0 });
  for (const commit of reader.commits) {
    for (const outcome of await reader.fetchesOf(commit)) {
      const { url, via, seed, kind, disposition, host, links = [], embeds = [], answer } = outcome;
      if (kind === 'sitemap' || disposition === 'kept') continue;
      if (!kind && !seed && !via) list(url, 'added', false);
      if (rows.has(host)) note(rows.get(host)!, outcome);
      for (const link of [...links, ...embeds, answer?.location ?? '']) if (link) list(link, url, true);
    }
  }
  return [...rows.values()].sort((a, b) => (a.host < b.host ? -1 : 1));
}
