/** Proposes the lists of a page, and finds the list that an element belongs to. */
import type { CheerioAPI } from 'cheerio';
import { firstColumns } from './columns.ts';
import { type Element, lineOf, textOf } from './elements.ts';
import { groupsIn } from './groups.ts';
import { nextLinkIn, pagingBy } from './next-link.ts';
import type { Picks, Proposal } from './picks.ts';
import { itemSelector, select } from './selectors.ts';

const [MOST_PROPOSALS, MOST_TRIED, LEAST_SHARE, LONGEST_SAMPLE] = [4, 12, 0.15, 60];
/** About three items with a title, a link and a line of text. */
const LEAST_FOR_A_LISTING = 15;

export function proposalOf($: CheerioAPI, each: string): Proposal {
  const texts = select($, each).map(textOf).filter(Boolean);
  return { each, count: texts.length, sample: texts[0]?.slice(0, LONGEST_SAMPLE) ?? '' };
}

/** The likeliest first. `isListing` says that the page seems to be there for it. */
export function proposeLists($: CheerioAPI): { proposals: Proposal[]; isListing: boolean } {
  const groups = groupsIn($).filter(({ isAround }) => !isAround);
  const proposals: Proposal[] = [];
  const taken = new Set<Element>();
  const best = groups[0]?.score ?? 0;
  for (const { items, score } of groups.slice(0, MOST_TRIED)) {
    if (proposals.length === MOST_PROPOSALS || score < best * LEAST_SHARE) break;
    const each = items.some((item) => taken.has(item)) ? undefined : itemSelector($, items);
    if (!each || proposals.some((known) => known.each === each)) continue;
    const proposal = proposalOf($, each);
    if (proposal.count > 1) proposals.push(proposal);
    for (const item of items) taken.add(item);
  }
  return { proposals, isListing: proposals.length > 0 && best >= LEAST_FOR_A_LISTING };
}

/** The selector of the best list that has the element in one of its items. */
export function listAround($: CheerioAPI, element: Element): string | undefined {
  const line = new Set(lineOf(element));
  const group = groupsIn($).find(({ items }) => items.some((item) => line.has(item)));
  return group && itemSelector($, group.items);
}

/** Starts anew with these items, their first columns and the link to their next page. */
export function withList($: CheerioAPI, url: string, picks: Picks, each: string): Picks {
  const items = select($, each);
  const next = nextLinkIn($, url, items);
  const paging = picks.paging ?? (next && pagingBy($, url, next, each));
  return { ...picks, each, columns: firstColumns($, items), link: undefined, details: [], paging };
}
