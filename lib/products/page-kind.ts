import type { Evidence } from './evidence.ts';
import { distance } from './layout.ts';
import { likeness } from './likeness.ts';
import { textOf, type Phrase } from './outline.ts';
import { isProduct } from './own-product.ts';
import { stringOf, thingsOf, type Thing } from './thing.ts';
import { CART_TITLE, LIST_CONTROL } from './vocabulary.ts';

const ARTICLE = /article$|^blogposting$|^recipe$|^review$/;
/** These have a price and a button too. */
const NO_PRODUCT = /event$|^(?:festival|hackathon|eventseries|jobposting)$/;
const LISTING = /^(?:collectionpage|searchresultspage|checkoutpage|offercatalog)$/;
const LISTING_BODY =
  /\b(?:template (?:collection|index|cart|search)|category view|catalogsearch|cms index|checkout cart|post type archive|tax product cat|woocommerce cart)\b/;
const HOME_PATH = /^(?:\/[a-z]{2}(?:[-_][a-z]{2})?){0,2}\/?(?:(?:index|home)\.\w+)?$/i;
const CATEGORY_PATH = /\/(?:collections|product-category|categor(?:y|ies|ie|ia)|kategorie)\/[^/]+\/?$/i;
const CART_PATH = /\/(?:cart|basket|checkout|warenkorb|panier|search)(?:\.\w+)?\/?$/i;

/** Whether a page is about one product. A false record would be reported as a change, so doubt means no. */
export function isProductPage(evidence: Evidence): boolean {
  const { page, head, own, codes, stock, cards, tags, scripted } = evidence;
  const { isHome, isListing, isArticle, isGrid, price, hasButton } = readSigns(evidence);
  if (page.title && CART_TITLE.test(textOf(page, page.title)) && !own.isConfirmed) return false;
  if (!own.isConfirmed && isAboutNoProduct(evidence)) return false;
  const sellsNothing = !price && !hasButton && !stock && !codes.sku;
  if (own.things.length > 0 && own.things.every(isOnlyRated) && sellsNothing) return false;

  if (own.isConfirmed) {
    // To earn stars in search results, shops mark a whole category up as one product.
    const isCategory = isListing || (isGrid && !own.things.some(hasSingleOffer));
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
  if (!isArticle && hasBuyBox(evidence)) return true;
  if (!price) {
    const isNamed = codes.sku !== undefined || (cards.hasSubstitute && stock?.isPlain === true);
    return !isArticle && isNamed && stock?.availability === 'OutOfStock';
  }
  if (isArticle) return hasButton && codes.sku !== undefined;
  const hasCode = (codes.sku ?? codes.looseSku) !== undefined;
  // A list's filters say "in stock" too.
  const hasStock = stock?.availability === 'OutOfStock' || (stock !== undefined && cards.count < 2);
  // A catalogue sells nothing, but sets one price, named as such, right under the title.
  const isSole =
    cards.count < 2 && tags.every((tag) => tag.role !== 'current' || tag.score < 3.5 || tag.amount === price.amount);
  return hasButton || (price.score >= 7 && isSole && !price.isInProse) || (price.score >= 5 && (hasCode || hasStock));
}

function isAboutNoProduct({ page, head, things }: Evidence): boolean {
  const title = page.title ? textOf(page, page.title) : (head.title ?? '');
  return things.some(
    (thing) =>
      thing.types.some((type) => NO_PRODUCT.test(type)) &&
      !isProduct(thing) &&
      likeness(stringOf(thing, ['name']) ?? '', title) >= 0.6,
  );
}

/** Markup that is there to earn stars in search results, and sells nothing. */
function isOnlyRated({ properties }: Thing): boolean {
  const has = (pattern: RegExp) => [...properties.keys()].some((property) => pattern.test(property));
  return has(/^(?:aggregaterating|review)$/) && !has(/^(?:offers?|price|hasvariant|gtin\d*)$/);
}

/** A price by the buy button, however far both are from the title, on a page that prints the product's code. */
function hasBuyBox({ page, tags, cards, codes }: Evidence): boolean {
  const button = page.buttons.find(({ box }) => !cards.contain(box));
  if (!button || (codes.sku ?? codes.gtin) === undefined) return false;
  return tags.some(
    ({ role, score, start }) => role === 'current' && score >= 2.5 && Math.abs(start - button.box.start) < 400,
  );
}

/** A list is sorted and counted above its first price. A product's reviews are, too, but below it. */
function hasListControls({ page, tags }: Evidence): boolean {
  const starts = tags
    .filter(({ box, start }) => start > (page.title?.start ?? 0) && !page.settingOf(box).aside)
    .map(({ start }) => start);
  if (starts.length < 2) return false;
  const [from, to] = [(page.title?.start ?? 0) - 300, Math.min(...starts)];
  const isControl = ({ text, start }: Phrase) =>
    start > from && start < to && text.length < 40 && LIST_CONTROL.test(text);
  return page.phrases.some(isControl);
}

function readSigns(evidence: Evidence) {
  const { page, head, things, tags, cards, codes, own } = evidence;
  const has = (pattern: RegExp) =>
    things.some(({ types, owner }) => !owner?.property && types.some((type) => pattern.test(type)));
  const address = head.addresses[0];
  const body = page.boxes.find((box) => box.tag === 'body');
  const price = tags.find(
    (tag) => tag.role !== 'former' && tag.score >= 3.5 && (!tag.isInProse || codes.sku) && !cards.contain(tag.box),
  );
  const hasButton = page.buttons.some(({ box }) => distance(page.title, box) < 3000 && !cards.contain(box));
  const isCalledCategory =
    CATEGORY_PATH.test(address?.pathname ?? '') || (head.kind === 'product.group' && cards.count > 20);
  const isCategory =
    !own.isConfirmed && !codes.sku && cards.count >= 2 && (isCalledCategory || hasListControls(evidence));
  return {
    isHome: address !== undefined && HOME_PATH.test(address.pathname) && !address.search,
    isListing:
      isCategory || has(LISTING) || CART_PATH.test(address?.pathname ?? '') || LISTING_BODY.test(body?.names ?? ''),
    isArticle: has(ARTICLE) || head.kind === 'article',
    isGrid: cards.count >= 2 && !price,
    price,
    hasButton,
  };
}

function isIdentified({ properties }: Thing): boolean {
  return properties.has('sku') || properties.has('hasvariant');
}

function hasSingleOffer(product: Thing): boolean {
  return thingsOf(product, 'offers').some(
    ({ types, properties }) => properties.has('price') || (types.includes('offer') && properties.has('availability')),
  );
}
