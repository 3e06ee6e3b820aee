/** What a shop offers in place of a product that it cannot sell. */
import { distance, type PageLayout } from './layout.ts';
import { holds, lineage, type OutlineNode } from './outline.ts';
import { SOLD_OUT, UNAVAILABLE } from './stock-words.ts';
import { toUrl } from './values.ts';

/** In characters of text. */
const [NOTICE_REACH, LARGEST_TILE] = [600, 300];
const MOST_ELEMENTS = 100;
const PRODUCT_PATH = /\/(?:p|dp|pd|ip|itm|items?|products?|produ[ck]t[eo]?s?|produits?|artikel)\/./i;

const folderOf = ({ pathname }: URL): string => pathname.replace(/[^/]+\/?$/, '');

function leadsToProduct(link: OutlineNode, address: URL | undefined): boolean {
  const url = toUrl(link.attributes.href, address ?? new URL('https://shop.invalid/'));
  if (!url || url.pathname === address?.pathname) return false;
  return (
    PRODUCT_PATH.test(url.pathname) ||
    (address !== undefined && folderOf(url) !== '/' && folderOf(url) === folderOf(address))
  );
}

/** After a notice that the product cannot be had, the small elements that link to one other product and then price it. */
export function findSubstitutes(page: PageLayout, prices: OutlineNode[], address: URL | undefined): OutlineNode[] {
  const { title } = page;
  if (!title || prices.length === 0) return [];
  const lastPrice = prices.at(-1)!.start;
  const notice = page.phrases.find(({ text, box }) => {
    if (distance(title, box) > NOTICE_REACH || text.length > 120 || box.start > lastPrice) return false;
    const { aside, hidden, choice } = page.settingOf(box);
    return !aside && !hidden && !choice && (SOLD_OUT.test(text) || UNAVAILABLE.test(text));
  });
  if (!notice) return [];
  return prices.flatMap((price) => {
    const tiles = lineage(price, 8).filter(
      (box) =>
        box.start > notice.start &&
        !holds(box, title) &&
        box.end - box.start < LARGEST_TILE &&
        box.last - box.index < MOST_ELEMENTS,
    );
    const isOffer = (tile: OutlineNode): boolean => {
      const links = page.boxes
        .slice(tile.index, tile.last + 1)
        .filter((box) => box.tag === 'a' && leadsToProduct(box, address));
      return new Set(links.map(({ attributes }) => attributes.href)).size === 1 && links[0]!.index <= price.index;
    };
    // The outermost has the buy button too.
    return tiles.findLast(isOffer) ?? [];
  });
}
