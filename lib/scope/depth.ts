/** How far a crawl goes where the job sets no `maxHops`: to the end of any list, but not along pages that say nothing new. */
import { figure } from '../wording.ts';
import { namesCalendar, namesDate } from './calendars.ts';

/** Every link is followed this far from a seed. */
export const FREE_HOPS = 100;
const MOST_HOPS = 10_000;
/** Numbered pages may differ in what their text does not show, so more of them may look alike. */
const MOST_REPEATS = { numbered: 200, other: 10 };

/** A stored format. */
export interface Novelty {
  /** The fingerprint of what a page shows. */
  sign: string;
  /** How many pages past `FREE_HOPS` on the way to it, itself included, showed the same as the one before them. */
  repeats: number;
  /** Under `paginate`: the sign of the list's first page, how many pages have come, and whether the last one named this. */
  first?: string;
  pages?: number;
  isPromised?: true;
  /** The most rows that a page of the list has had, and whether the last one had fewer. */
  rows?: number;
  isShort?: true;
  shown?: ShownRows;
}

/** Fingerprints of the page at which a run entered a list, of its top rows, and of the last rows of the page before. */
export interface ShownRows {
  first: string;
  top: string[];
  last: string[];
}

const PAGE_NUMBER = /[/?&;_-](?:p|pg|page|paged|pagenum|seite|pagina)[/=_-]?\d/i;

const withoutNumbers = (url: string): string => url.replace(/\d+/g, '');

/** Returns why a link that lies `hops` from a seed is not followed, if it is not. */
export function depthRule(url: string, hops: number, via = '', after?: Novelty): string | undefined {
  if (hops <= FREE_HOPS) return undefined;
  if (hops > MOST_HOPS) return `it is more than ${figure(MOST_HOPS)} links from a seed`;
  const far = `it is more than ${FREE_HOPS} links from a seed`;
  const address = url.slice(url.indexOf('/', 8));
  const isPaged = PAGE_NUMBER.test(address);
  if (!isPaged && namesCalendar(address)) return `${far}, in what looks like an endless calendar`;
  const isNumbered = withoutNumbers(url) === withoutNumbers(via) && (isPaged || !namesDate(address));
  const isStale = (after?.repeats ?? 0) > MOST_REPEATS[isNumbered ? 'numbered' : 'other'];
  return isStale ? `${far}, and the pages before it showed nothing new` : undefined;
}
