/** URLs that may only show again what other URLs show: when they are fetched, and when a crawl has had enough of them. */
import { turnsPage } from './lists.ts';
import { asksForView, isApiScript, shapeOf, specialPageOf } from './shapes.ts';

export interface Variant {
  /** Variants of a family are judged together. */
  family: string;
  /** A `view` says so by its URL. A `facet` only has one more parameter, or another value, than the page that links to it. */
  kind: 'view' | 'facet';
  /** It goes on with a list, as the later pages of a site's index do. */
  goesOn?: boolean;
}

/** How a family has done: its staleness since it last brought something new, and how often it has. A stored format. */
export type Yield = [staleness: number, fruitful: number];

/**
 * What a page that brings nothing new adds to its family's staleness. A view that the site itself `disowns`, by
 * `noindex` or by naming another page as canonical, is the surest sign.
 */
export const STALENESS = { disowned: 10, view: 2, facet: 1 };
const PATIENCE = 30;
/** A family that has brought something is given as much patience again each time, up to this often. */
const MOST_CREDIT = 4;

const LISTS_PAGES = /index|idx|sitemap|pages|recent(?:changes)?$|categories/i;
const GOES_ON = /^(?:from|offset|continue|first|start)$/i;

/** Most URLs have neither a query nor a namespace, and are spared the parsing. */
const mayBeVariant = (url: string): boolean => /\/\/[^/]*\/.*(?:[?:]|%3A|(?:api|rest|rpc)\.)/i.test(url);

/** A view's parameters, with their values unless those are numbers. So each section of an index is a family of its own. */
const viewNameOf = (parameters: [string, string][]): string =>
  parameters
    .filter(asksForView)
    .map(([name, value]) =>
      /^[\d.]*$|[/?]/.test(value) || /^(?:returnto|redirect_to)$/i.test(name) ? name : `${name}=${value}`,
    )
    .sort()
    .join('&');

/** `via` is the page that links to it. */
export function variantOf(url: string, via: string | undefined): Variant | undefined {
  if (!via || !mayBeVariant(url)) return undefined;
  const { origin, pathname, searchParams } = new URL(url);
  const parameters = [...searchParams];
  const [special, view] = [specialPageOf(url), viewNameOf(parameters)];
  const positions = parameters.flatMap(([name, value]) => (GOES_ON.test(name) ? value : []));
  const isInList = turnsPage(via, url) || positions.some((value) => /^\d{1,9}$|\p{L}/u.test(value));
  // At position 0 a view only begins again, as it does in each page size.
  const goesOn = isInList && !positions.includes('0');
  if (special !== undefined) {
    const isBare = !special.includes('/') && parameters.every(([name]) => name === 'title');
    return { kind: 'view', family: `special ${isBare || goesOn ? special.split('/')[0] : ''}`, goesOn };
  }
  if (isApiScript(url)) return { kind: 'view', family: pathname };
  if (view) return { kind: 'view', family: `${shapeOf(origin + pathname)} ${view} ${goesOn}`, goesOn };
  const from = URL.parse(via);
  if (isInList || parameters.length < 2 || from?.origin !== origin || from.pathname !== pathname) return undefined;
  const added = parameters.filter(([name, value]) => !from.searchParams.has(name, value));
  return added.length === 1
    ? { kind: 'facet', family: `${pathname}?${[...new Set(searchParams.keys())].sort().join('&')}` }
    : undefined;
}

/** Views wait for the pages. Those that list pages go first among them, since an orphan is found only there. */
export function viewPrecedence(url: string): number | undefined {
  if (!mayBeVariant(url)) return undefined;
  const parameters = [...new URL(url).searchParams];
  const [special, view] = [specialPageOf(url), viewNameOf(parameters)];
  if (isApiScript(url)) return 9;
  if (special === undefined) return view ? (LISTS_PAGES.test(view) ? 6 : 8) : undefined;
  if (special.includes('/') || parameters.some(([name]) => name !== 'title' && !GOES_ON.test(name))) return 8;
  return LISTS_PAGES.test(special) ? 6 : 7;
}

export const isExhausted = ([staleness, fruitful]: Yield = [0, 0]): boolean => staleness >= PATIENCE * (1 + fruitful);

/** `staleness` is 0 for a page that has brought something new. */
export const yieldAfter = ([before, fruitful]: Yield = [0, 0], staleness: number): Yield =>
  staleness > 0 ? [before + staleness, fruitful] : [0, Math.min(fruitful + 1, MOST_CREDIT)];
