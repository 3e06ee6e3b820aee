/** What a page gives, before it is compared with its past: links, records, and the requests that paging and valves make. */
import type { Document } from '../document/document.ts';
import { messageOf } from '../errors.ts';
import { usesBrowser } from '../job/needs.ts';
import type { Job } from '../job/schema.ts';
import type { Note } from '../notes.ts';
import { saysDenied } from './error-pages/every-page.ts';
import { byHead, looksLikeChallenge } from './error-pages/index.ts';
import { asksToLogIn, hasPasswordField } from './error-pages/login-pages.ts';
import type { Extraction } from './extractors/extraction.ts';
import type { Findings } from './findings.ts';
import { readLinks } from './links/index.ts';
import type { LinkOptions } from './links/references.ts';
import { anyOf } from './matching.ts';
import type { Asked } from './paging.ts';
import type { ModuleLoader } from './plugins/modules.ts';
import type { UserValves, ValveResult } from './plugins/user-valves.ts';
import type { Extracted, StoredRecord } from './records.ts';
import type { Card, Link, NextRequest, ValveError } from './valve-types.ts';

export type ReadingJob = Pick<Job, 'extract' | 'render' | 'paginate' | 'valves'> & { scope: LinkOptions };

export interface Reading {
  found: Pick<Findings, 'links' | 'next' | 'unfollowed' | 'title' | 'errors' | 'notes'>;
  records: Extracted[];
  extraction: Extraction;
  valves: ValveResult;
}

export interface PageReader {
  /** `had` are the records that the page gave last. */
  read(page: Document, had: StoredRecord[], asked: Asked & { card?: Card; followsList?: boolean }): Promise<Reading>;
  close(): Promise<void>;
}

const NOTHING: Extraction = { records: [], errors: [] };

/** A bot guard says "Access denied" too, but has no form to log in. */
const wantsRights = async (page: Document): Promise<boolean> =>
  (await saysDenied(page)) && (hasPasswordField(page) || !looksLikeChallenge(page.body));

/** A link that the page's own markup does not have is a valve's request. It is made anew in every run. */
function splitLinks(links: Link[], own: Link[]): { links: Link[]; made: NextRequest[] } {
  if (links === own) return { links, made: [] };
  const known = new Set(own.map(({ url }) => url));
  const isMade = ({ url, hop, request }: Link): boolean => hop === 'L' && (request !== undefined || !known.has(url));
  return {
    links: links.filter((link) => !isMade(link)),
    made: links.filter(isMade).map(({ url, request }) => ({ url, hop: 'L', request })),
  };
}

/** Each library is loaded only by a job that needs it. */
export async function openPageReader(job: ReadingJob, valves: UserValves, modules: ModuleLoader): Promise<PageReader> {
  const following = job.extract.some((config) => 'follow' in config) ? await import('./cards.ts') : undefined;
  const cards = await following?.openCards(job.extract, modules);
  const configs = following?.withLinkFields(job.extract) ?? job.extract;
  const extractors =
    configs.length > 0 ? await (await import('./extractors/index.ts')).openExtractors(configs, modules) : undefined;
  const listings = job.extract
    .filter(({ type }) => type !== 'product' && type !== 'article')
    .map(({ match }) => anyOf(match));
  const pager =
    job.paginate &&
    (await import('./paging.ts')).createPager(job.paginate, (url) => listings.some((applies) => applies(url)));
  const makesRows = listings.length + job.valves.length > 0;
  const jsonListings = job.extract.filter(({ type }) => type === 'json').map(({ match }) => anyOf(match));
  const linkOptions = { ...job.scope, routes: usesBrowser(job) };

  async function extract(page: Document, had: StoredRecord[], card: Card | undefined): Promise<Extraction> {
    const errorPage = byHead(page);
    if (errorPage) return { ...NOTHING, errorPage };
    if (!extractors) {
      const isBlocked = page.isHtml && (looksLikeChallenge(page.body) || (await saysDenied(page)));
      return isBlocked ? { ...NOTHING, errorPage: 'blocked' } : NOTHING;
    }
    const found = await extractors.extract(page, had);
    return card && cards ? cards.join(page, card, found) : found;
  }

  async function whyRowless(page: Document, had: StoredRecord[], { after }: Asked): Promise<string | undefined> {
    const isListed = had.length > 0 || Boolean(after?.pages && listings.some((applies) => applies(page.url)));
    const expectsJson = isListed && jsonListings.some((applies) => applies(page.url));
    return (await import('./list-end.ts')).whyBrokenOff(page, isListed ? after : undefined, expectsJson);
  }

  return {
    async read(page, had, asked) {
      const errors: ValveError[] = [];
      const failedAs = (valve: string) => (error: unknown) => void errors.push({ valve, message: messageOf(error) });
      const own = page.head.status < 300 ? await readLinks(page, linkOptions).catch(failedAs('links')) : undefined;
      const ownLinks = own?.links ?? [];
      const extracted = await extract(page, had, asked.card);
      const isPastTheEnd =
        extracted.errorPage === 'unavailable' && (await import('./list-end.ts')).isPastTheEnd(page, asked.after);
      const extraction: Extraction = isPastTheEnd ? { ...extracted, errorPage: 'gone' } : extracted;
      const mayList = !extraction.errorPage && !asked.card;
      const split = cards && mayList ? await cards.split(page, extraction.records) : undefined;
      const passed = await valves.pass(page, ownLinks, split?.records ?? extraction.records);
      const { links, made } = splitLinks(passed.links, ownLinks);
      const rows = { records: [...passed.records, ...(split?.next.map(({ card }) => card!) ?? [])], links };
      const paging = pager && mayList ? await pager(page, asked, rows).catch(failedAs('paginate')) : undefined;

      const next = paging?.isRepeat ? [] : [...(split?.next ?? []), ...(paging?.next ?? []), ...made];
      const urls = next.length > 0 ? new Set(next.map(({ url }) => url)) : undefined;
      const notes: Note[] = [...(own?.notes ?? []), ...passed.notes];
      const isRowless = rows.records.length + next.length === 0 && !extraction.emptyLists?.length;
      const isRead = page.head.status === 200 && errors.length + extraction.errors.length + passed.errors.length === 0;
      // An outage in place of a page that had records is known as one already.
      const isOpen = !extraction.errorPage || (extraction.errorPage === 'unavailable' && had.length === 0);
      if (makesRows && asked.followsList && isRowless && isRead && isOpen) {
        const message = await whyRowless(page, had, asked);
        if (message) errors.push({ valve: 'paginate', message });
      }
      if (isPastTheEnd) notes.push('soft-404');
      if (asksToLogIn(page) || (extraction.errorPage === 'blocked' && (await wantsRights(page)))) notes.push('login');
      if (extraction.lacksText) notes.push('text-unread');
      if (paging?.isEndless) notes.push('paging-limit');
      const found = {
        links: urls ? links.filter(({ url, hop }) => hop === 'E' || !urls.has(url)) : links,
        next: urls && next,
        unfollowed: own?.unfollowed.length ? own.unfollowed : undefined,
        title: own?.title || undefined,
        errors: [...errors, ...extraction.errors, ...passed.errors],
        notes,
      };
      return { found, records: paging?.isRepeat ? [] : passed.records, extraction, valves: passed };
    },
    close: async () => void (await Promise.all([extractors?.close(), cards?.close()])),
  };
}
