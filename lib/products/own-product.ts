import type { Cards } from './cards.ts';
import type { HeadMetadata } from './head.ts';
import type { PageLayout } from './layout.ts';
import { likeness } from './likeness.ts';
import { readOffers } from './offers.ts';
import { holds, textOf } from './outline.ts';
import { stringOf, thingsOf, type Thing } from './thing.ts';
import { toUrl } from './values.ts';
import type { PriceTag } from './price-tag.ts';

const PRODUCT = /^(?:product(?:group|model)?|individualproduct|someproducts|vehicle|car|motorcycle)$/;
/** These are products only where they are for sale. */
const WORK = /^(?:book|movie|musicalbum|videogame|game)$/;
/** Search engines ask an offer of every application, so only one with a price is for sale. */
const APPLICATION = /application$/;
/** A product written as one of these properties may be the page's subject; as any other it is only mentioned. */
const SUBJECT_PROPERTIES = new Set(['', 'mainentity', 'itemoffered', 'object', 'isvariantof', 'product']);
const SAME_NAME = 0.6;
const MAX_CANDIDATES = 1000;

export function isProduct(thing: Thing): boolean {
  return thing.types.some(
    (type) =>
      PRODUCT.test(type) ||
      (WORK.test(type) && thing.properties.has('offers')) ||
      (APPLICATION.test(type) && readOffers(thing).some(({ prices }) => prices.length > 0)),
  );
}

/** The products that are not written as a list's entry, another's variant or accessory, or a review's subject. */
export function findCandidates(things: Thing[]): Thing[] {
  const mentioned = new Set(things.flatMap((thing) => thingsOf(thing, 'hasvariant')));
  const subjects = new Set(things.flatMap((thing) => thingsOf(thing, 'mainentity')));
  return things
    .filter((thing) => isProduct(thing) && !mentioned.has(thing) && (subjects.has(thing) || standsAlone(thing)))
    .slice(0, MAX_CANDIDATES)
    .map(withEnclosingOffer);
}

function standsAlone({ owner, properties }: Thing): boolean {
  if (!owner) return true;
  if (owner.thing.types.some((type) => /^(?:itemlist|listitem|offercatalog)$/.test(type))) return false;
  if (owner.property === 'about') return owner.thing.types.some((type) => /^(?:item|web)page$/.test(type));
  if (owner.property === 'itemoffered') return !owner.thing.owner || SUBJECT_PROPERTIES.has(owner.thing.owner.property);
  if (owner.property === 'isvariantof') return properties.has('hasvariant');
  return SUBJECT_PROPERTIES.has(owner.property);
}

/** An offer may hold its product, instead of the product its offer. */
function withEnclosingOffer(product: Thing): Thing {
  if (product.owner?.property !== 'itemoffered' || product.properties.has('offers')) return product;
  return { ...product, properties: new Map(product.properties).set('offers', [product.owner.thing]) };
}

/** A shop may mark up only the product that it offers in place of the page's own. */
export function withoutNeighbours(candidates: Thing[], page: PageLayout, cards: Cards): Thing[] {
  if (!cards.hasSubstitute || !page.title) return candidates;
  const names = new Set(page.phrases.filter(({ box }) => cards.contain(box)).map(({ text }) => text));
  names.delete(textOf(page, page.title));
  return candidates.filter((thing) => !names.has(stringOf(thing, ['name']) ?? ''));
}

export interface OwnProduct {
  /** Descriptions of the page's own product, or of its variants. */
  things: Thing[];
  /** The page's title or address bears the choice out. */
  isConfirmed: boolean;
}

/** Tells the page's own product from its neighbours. Where several differ and none stands out, the page is a list. */
export function chooseOwn(candidates: Thing[], page: PageLayout, head: HeadMetadata, tags: PriceTag[]): OwnProduct {
  const titles = [page.title && textOf(page, page.title), head.openGraph.fields.name, head.title].filter(
    (title) => title !== undefined,
  );
  const judged = candidates
    .map((thing) => {
      const name = stringOf(thing, ['name']);
      const match = Math.max(0, ...titles.map((title) => likeness(name ?? '', title)));
      const holdsTitle = thing.box !== undefined && page.title !== undefined && holds(thing.box, page.title);
      const place = placeOf(thing, head);
      const isAside = thing.box !== undefined && page.settingOf(thing.box).aside && thing.box.end > thing.box.start;
      const score = match + Number(holdsTitle) + { here: 0.6, elsewhere: -0.25, unknown: 0 }[place] - Number(isAside);
      return { thing, name, match, holdsTitle, place, isAside, score, isSold: thing.properties.has('offers') };
    })
    .filter(({ isAside, match }) => !isAside || match > 0.9);
  const best = judged.toSorted((a, b) => b.score - a.score)[0];
  if (!best) return { things: [], isConfirmed: false };

  const sku = stringOf(best.thing, ['sku']);
  const group = groupOf(best.thing);
  const loners = judged.filter(({ thing }, at) =>
    judged.every((other, otherAt) => otherAt === at || other.thing.source !== thing.source),
  );
  const same = judged.filter((other) => {
    if (other === best || other.holdsTitle) return true;
    if (group !== undefined && groupOf(other.thing) === group) return true;
    if (sku !== undefined && stringOf(other.thing, ['sku']) === sku) return true;
    if (other.place === 'elsewhere' && best.place !== 'elsewhere') return false;
    if (other.name === undefined) return other.thing.source === 'json-ld' || loners.includes(other);
    if (other.name === best.name || (other.place === 'here' && other.match > 0.5)) return true;
    const isElsewhereAlone = other.thing.source !== best.thing.source && loners.includes(other);
    return isElsewhereAlone && (best.name === undefined || likeness(other.name, best.name) >= SAME_NAME);
  });

  const rivals = judged.filter((other) => !same.includes(other));
  const runnerUp = Math.max(-Infinity, ...rivals.map(({ score }) => score));
  const standsOut = best.holdsTitle || best.score - runnerUp >= 0.15 || best.match > 0.97;
  const isConfirmed = standsOut && (best.place === 'here' || best.score >= (rivals.length > 1 ? 0.75 : SAME_NAME));
  if (!isConfirmed && best.name && best.match < 0.25 && showsAnother(best.thing, tags))
    return { things: [], isConfirmed };
  if (isConfirmed || rivals.length === 0) return { things: same.map(({ thing }) => thing), isConfirmed };
  const sold = judged.filter(({ isSold }) => isSold);
  return { things: sold.length === 1 ? sold.map(({ thing }) => thing) : [], isConfirmed: false };
}

/** The page plainly shows a price, and none that this product has. */
function showsAnother(product: Thing, tags: PriceTag[]): boolean {
  const prices = new Set(readOffers(product).flatMap((offer) => offer.prices));
  const plain = tags.filter(({ score }) => score >= 6);
  return prices.size > 0 && plain.length > 0 && !plain.some(({ amount }) => prices.has(amount));
}

function groupOf(thing: Thing): string | undefined {
  return stringOf(thing, ['inproductgroupwithid', 'productgroupid', 'isvariantof'], ['productgroupid', '@id', 'name']);
}

function placeOf(thing: Thing, { addresses, base }: HeadMetadata): 'here' | 'elsewhere' | 'unknown' {
  const url = toUrl(stringOf(thing, ['url']) ?? stringOf(thing, ['offers'], ['url']), base);
  if (!url || addresses.length === 0) return 'unknown';
  const path = ({ pathname }: URL) => pathname.replace(/\/$/, '');
  const agrees = (address: URL) =>
    path(address) === path(url) &&
    [...url.searchParams].every(([key, value]) => /variant|sku/.test(key) || address.searchParams.get(key) === value);
  return addresses.some(agrees) ? 'here' : 'elsewhere';
}
