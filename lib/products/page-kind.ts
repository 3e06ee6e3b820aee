import type { Evidence } from './evidence.ts';
import { distance } from './layout.ts';
import { textOf } from './outline.ts';
import { thingsOf, type Thing } from './thing.ts';
import { CART_TITLE } from './vocabulary.ts';

const ARTICLE = /article$|^blogposting$|^recipe$|^review$/;
const LISTING = /^(?:collectionpage|searchresultspage|checkoutpage|offercatalog)$/;
const LISTING_BODY =
  /\b(?:template (?:collection|index|cart|search)|category view|catalogsearch|cms index|checkout cart|post type archive|tax product cat|woocommerce cart)\b/;
const HOME_PATH = /^(?:\/[a-z]{2}(?:[-_][a-z]{2})?){0,2}\/?(?:(?:index|home)\.\w+)?$/i;
const CART_PATH = /\/(?:cart|basket|checkout|warenkorb|panier|search)(?:\.\w+)?\/?$/i;

/** Whether a page is about one product. A false record would be reported as a change, so doubt means no. */
export function isProductPage(evidence: Evidence): boolean {
  const { page, head, own, codes, stock, cards, tags, scripted } = evidence;
  const { isHome, isListing, isArticle, isGrid, price, hasButton } = readSigns(evidence);
  if (page.title && CART_TITLE.test(textOf(page, page.title)) && !own.isConfirmed) return false;

  if (own.isConfirmed) {
    // To earn stars in search results, shops mark a whole category up as one product.
    const isCategory = isListing || (isGrid && !own.things.some(hasSinglePrice));
    return !isCategory || hasButton || own.things.some(isIdentified);
  }
  if (own.things.length > 0) {
    if (!page.title) return !isListing;
    return !isListing && !isHome && !isGrid && (!isArticle || hasButton);
  }

  if (isListing || isHome) return false;
  if (scripted.length > 0 && !isGrid && !isArticle) return true;
  const isCalledProduct = /^(?:og:)?product(?:\.item)?$/.test(head.kind);
  if (head.openGraph.fields.price !== undefined) {
    return isCalledProduct || hasButton || !page.title || !(isArticle || isGrid);
  }
  if (isCalledProduct) return !isGrid && Boolean(price ?? codes.sku);

  if (!page.title) return false;
  if (!price) return codes.sku !== undefined && stock?.availability === 'OutOfStock' && !isArticle;
  if (isArticle) return hasButton && codes.sku !== undefined;
  const hasCode = (codes.sku ?? codes.looseSku) !== undefined;
  // A list's filters say "in stock" too.
  const hasStock = stock?.availability === 'OutOfStock' || (stock !== undefined && cards.count < 2);
  // A catalogue sells nothing, but sets one price, named as such, right under the title.
  const isSole =
    cards.count < 2 && tags.every((tag) => tag.role !== 'current' || tag.score < 3.5 || tag.amount === price.amount);
  return hasButton || (price.score >= 7 && isSole && !price.isInProse) || (price.score >= 5 && (hasCode || hasStock));
}

function readSigns({ page, head, things, tags, cards, codes }: Evidence) {
  const has = (pattern: RegExp) =>
    things.some(({ types, owner }) => !owner?.property && types.some((type) => pattern.test(type)));
  const address = head.addresses[0];
  const body = page.boxes.find((box) => box.tag === 'body');
  const price = tags.find(
    (tag) => tag.role !== 'former' && tag.score >= 3.5 && (!tag.isInProse || codes.sku) && !cards.contain(tag.box),
  );
  return {
    isHome: address !== undefined && HOME_PATH.test(address.pathname) && !address.search,
    isListing: has(LISTING) || CART_PATH.test(address?.pathname ?? '') || LISTING_BODY.test(body?.names ?? ''),
    isArticle: has(ARTICLE) || head.kind === 'article',
    isGrid: cards.count >= 2 && !price,
    price,
    hasButton: page.buttons.some(({ box }) => distance(page.title, box) < 3000 && !cards.contain(box)),
  };
}

function isIdentified({ properties }: Thing): boolean {
  return properties.has('sku') || properties.has('hasvariant');
}

function hasSinglePrice(product: Thing): boolean {
  return thingsOf(product, 'offers').some(({ properties }) => properties.has('price'));
}
