import type { CheerioAPI } from 'cheerio';
import { findAmounts } from './amounts.ts';
import { findCards, type Cards } from './cards.ts';
import { readHead, type HeadMetadata } from './head.ts';
import { readMicrodata, readRdfa } from './inline-things.ts';
import { readJsonLd } from './json-ld.ts';
import { layOut, type PageLayout } from './layout.ts';
import { outline, textOf } from './outline.ts';
import { chooseOwn, findCandidates, type OwnProduct, withoutNeighbours } from './own-product.ts';
import type { ProductFields } from './record.ts';
import { readScriptData } from './script-data.ts';
import { readShopifyVariants } from './shopify.ts';
import { readStatePrice } from './state-price.ts';
import { stringOf, type Thing } from './thing.ts';
import { findCodes, type Codes } from './visible-codes.ts';
import type { PriceTag } from './price-tag.ts';
import { judgeAmounts } from './visible-price.ts';
import { findStock, type Stock } from './visible-stock.ts';

/** All that is read from a page before anything is decided. */
export interface Evidence {
  page: PageLayout;
  head: HeadMetadata;
  things: Thing[];
  own: OwnProduct;
  cards: Cards;
  tags: PriceTag[];
  codes: Codes;
  stock: Stock | undefined;
  scripted: ProductFields[];
}

export function gather($: CheerioAPI, url: string | undefined): Evidence {
  const flat = outline($);
  const head = readHead(flat, url);
  const things = [...readJsonLd(flat), ...readMicrodata(flat), ...readRdfa(flat)];
  const candidates = findCandidates(things);
  const soleName = candidates.length === 1 && candidates[0] ? stringOf(candidates[0], ['name']) : undefined;
  const names = [head.openGraph.fields.name, head.title, soleName].filter((name) => name !== undefined);
  const page = layOut(flat, names);
  const amounts = findAmounts(page, head.language);
  const cards = findCards(
    page,
    amounts.map(({ box }) => box),
    head.addresses[0],
  );
  const tags = judgeAmounts(amounts, page, cards);
  const own = chooseOwn(withoutNeighbours(candidates, page, cards), page, head, tags);
  const stock = findStock(page, cards);
  // A document's title ends in the shop's name.
  const titles = [page.title && textOf(page, page.title), ...names, head.title?.split(' | ')[0]];
  const inJson = readScriptData(
    page,
    titles.filter((title) => title !== undefined),
    tags,
  );
  const isUnpriced =
    own.things.length + inJson.length === 0 && !head.openGraph.fields.price && !tags.some(({ score }) => score > 2);
  const scripted = isUnpriced ? readLastResorts(page, head, stock) : inJson;
  return {
    page,
    head,
    things,
    own,
    cards,
    tags,
    scripted,
    codes: findCodes(page, cards),
    stock,
  };
}

/** For a page that leaves its price to scripts. A sold-out product's only price may be that of its substitute. */
function readLastResorts(page: PageLayout, head: HeadMetadata, stock: Stock | undefined): ProductFields[] {
  const variants = readShopifyVariants(page);
  if (variants.length > 0 || head.kind !== 'product' || stock?.availability === 'OutOfStock') return variants;
  const price = readStatePrice(page);
  return price ? [{ price }] : [];
}
