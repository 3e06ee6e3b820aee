/** A site's URLs, from its sitemaps and links, with no job and nothing stored. */
import { unescape } from 'node:querystring';
import { MAX_READ_BYTES } from '../../fetch/body/body.ts';
import type { Job } from '../../job/schema.ts';
import { formatDuration } from '../../job/units.ts';
import { outlineTask } from '../../markdown/tasks.ts';
import { readLinks } from '../../pipeline/links/index.ts';
import { readSitemap } from '../../pipeline/links/sitemap.ts';
import { indexable } from '../../query/words.ts';
import { createScope, rootAfterRedirect, rootKey } from '../../scope/scope.ts';
import { createIdentity, parseWebUrl } from '../../scope/url.ts';
import { runTask } from '../../threads/index.ts';
import { counted, someOf } from '../../wording.ts';
import { PageFault } from './fault.ts';
import type { Hosts } from './hosts.ts';
import { type LoadedPage, openPageLoader } from './load.ts';
import { refuseErrorPage } from './read.ts';
import type { MappedUrl, SiteMap } from './types.ts';

export interface MapTerms {
  search?: string;
  limit: number;
  /** In milliseconds. */
  timeout: number;
  /** False lists only what the sitemaps do. */
  links?: boolean;
  signal?: AbortSignal;
  onProgress?(requests: number, urls: number): void;
}

/** Each costs a delay, and a crawl is the way to see them all. */
const MOST_OPENED_PAGES = 10;
const MOST_URLS = 500_000;
const FILE_NAME = /\.(?!html?$|php$|aspx?$|jsp$)[a-z]\w{1,4}$/i;

/** Those that have any of the words, the ones with the most first. A word may begin a longer one. */
export function bestMatches(urls: MappedUrl[], search: string): MappedUrl[] {
  const words = [...new Set(indexable(search).split(' '))].filter(Boolean);
  const scoreOf = ({ url, title }: MappedUrl): number => {
    const text = ` ${indexable(`${unescape(url.slice(url.indexOf('/', 8))).replace(/[\p{P}\p{S}]/gu, ' ')} ${title}`)}`;
    return words.filter((word) => text.includes(` ${word}`)).length;
  };
  return urls
    .map((entry) => ({ entry, score: scoreOf(entry) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ entry }) => entry);
}

/** The URLs that a crawl from this page would take, once each and in the order found. */
function createListing(job: Job, url: string, { page, robots }: LoadedPage) {
  const identify = createIdentity(job);
  const start = identify(page.url)!;
  const { root, leftSite } = rootAfterRedirect({ root: url, path: '' }, start);
  // Whoever maps an old address wants the site that it has become.
  const seed = leftSite ? page.url : root;
  const key = rootKey(seed, job.scope.mode);
  const refusal = createScope(job, (other) => other === key, page.fetchedAt);
  const urls = new Map<string, MappedUrl>();
  const forbidden = new Set<string>();

  /** Returns the entry if it is new. */
  function add(written: string, path: '' | 'L' | 'M', title = '', isOwnTitle = false): MappedUrl | undefined {
    const target = identify(written);
    if (!target || urls.size >= MOST_URLS || refusal(target, { root: seed, path })) return undefined;
    if (target.origin === start.origin && robots?.allows(target.url) === false) return void forbidden.add(target.id);
    const known = urls.get(target.id);
    if (!known) return urls.set(target.id, { url: target.url, title }).get(target.id);
    // A page's own title goes before what a link calls it.
    if (title && (isOwnTitle || !known.title)) known.title = title;
    return undefined;
  }

  return { urls, forbidden, add };
}

/** It reads the first page and the sitemaps. Only where they list nothing does it open more pages. */
export async function mapSite(job: Job, hosts: Hosts, url: string, terms: MapTerms): Promise<SiteMap> {
  const { search, limit, timeout, signal } = terms;
  const loader = openPageLoader(job, hosts, { timeout, signal, rendersShells: true });
  const lacks: string[] = [];
  const failures: string[] = [];
  let [requests, isOutOfTime] = [1, false];
  try {
    const first = await loader.load(url);
    const { status } = first.page.head;
    if (status >= 300) failures.push(`${url} (the server answered ${status})`);
    const { urls, forbidden, add } = createListing(job, url, first);
    const isDone = (): boolean => isOutOfTime || urls.size >= (search ? MOST_URLS : limit + 1);

    async function tryToLoad(address: string, isGuess = false): Promise<LoadedPage | undefined> {
      terms.onProgress?.(requests++, urls.size);
      try {
        const loaded = await loader.load(address);
        refuseErrorPage(address, loaded);
        return loaded;
      } catch (error) {
        if (!(error instanceof PageFault)) throw error;
        if (error.kind === 'busy' || error.kind === 'timeout') isOutOfTime = true;
        else if (!isGuess) failures.push(`${address} (${error.reason})`);
        return undefined;
      }
    }

    /** Returns the pages that are new. */
    async function addLinks({ page }: LoadedPage): Promise<string[]> {
      const { links, title } = await readLinks(page, { embeds: false });
      const outline = page.isHtml ? await runTask(outlineTask, page, true).catch(() => undefined) : undefined;
      const texts = new Map(outline?.links);
      add(page.url, page === first.page ? '' : 'L', outline?.title || title, true);
      return links
        .flatMap((link) => (link.hop === 'L' && add(link.url, 'L', texts.get(link.url))?.url) || [])
        .filter((link) => !FILE_NAME.test(new URL(link).pathname));
    }

    /** Returns whether they list any page in scope. */
    async function addSitemaps(): Promise<boolean> {
      const named = first.robots?.sitemaps.flatMap((written) => parseWebUrl(written, first.page.url)?.href ?? []) ?? [];
      const guess = named.length === 0 ? new URL('/sitemap.xml', first.page.url).href : undefined;
      const sitemaps = new Set(guess ? [guess] : named);
      let [read, listsAny] = [0, false];
      for (const address of sitemaps) {
        const page = isDone() ? undefined : (await tryToLoad(address, address === guess))?.page;
        if (isDone()) break;
        read++;
        if (!page) continue;
        const sitemap = await readSitemap(page.content.bytes(0, MAX_READ_BYTES), page.url);
        if (sitemap.problem && (address !== guess || sitemap.pages.length > 0))
          failures.push(`${address} (${sitemap.problem})`);
        for (const nested of sitemap.sitemaps) if (sitemaps.size < MOST_URLS) sitemaps.add(nested);
        for (const listed of sitemap.pages) if (add(listed, 'M')) listsAny = true;
      }
      if (isOutOfTime) lacks.push(`${counted(sitemaps.size - read, 'sitemap was', 'sitemaps were')} not read.`);
      return listsAny;
    }

    const unopened = terms.links === false || status >= 300 ? [] : await addLinks(first);
    if (!(job.scope.sitemaps && (await addSitemaps()))) {
      for (let opened = 0; opened < MOST_OPENED_PAGES && unopened.length > 0 && !isDone(); opened++) {
        const loaded = await tryToLoad(unopened[0]!);
        if (!isOutOfTime) unopened.shift();
        if (loaded) for (const link of await addLinks(loaded)) unopened.push(link);
      }
      if (unopened.length > 0)
        lacks.push(
          `${counted(unopened.length, 'page was', 'pages were')} not opened, and may link to more. A crawl finds them all.`,
        );
    }

    if (urls.size === 0) refuseErrorPage(url, first);
    const found = search ? bestMatches([...urls.values()], search) : [...urls.values()];
    if (isOutOfTime) lacks.unshift(`The time of ${formatDuration(timeout)} ran out.`);
    if (found.length > limit) lacks.unshift(`There are more URLs than the limit of ${limit}.`);
    if (urls.size >= MOST_URLS) lacks.push(`Only the first ${counted(MOST_URLS, 'URL')} were looked at.`);
    if (failures.length > 0) lacks.push(`These could not be read: ${someOf(failures)}.`);
    if (forbidden.size > 0) lacks.push(`robots.txt forbids ${counted(forbidden.size, 'more URL')}.`);
    return { urls: found.slice(0, limit), ...(lacks.length > 0 && { problem: lacks.join(' ') }) };
  } finally {
    await loader.close();
  }
}
