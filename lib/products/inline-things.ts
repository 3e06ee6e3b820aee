import { textOf, type OutlineNode, type Outline } from './outline.ts';
import type { FieldSource } from './record.ts';
import { addValue, term, type Thing } from './thing.ts';

/** Microdata and RDFa Lite differ, for our purpose, only in what their attributes are called. */
interface Syntax {
  source: FieldSource;
  scope: string;
  type: string;
  property: string;
}

const MICRODATA: Syntax = { source: 'microdata', scope: 'itemscope', type: 'itemtype', property: 'itemprop' };
const RDFA: Syntax = { source: 'rdfa', scope: 'typeof', type: 'typeof', property: 'property' };
const LINKS = new Set(['url', 'image', 'contenturl', 'availability']);
const STRAYS = new Set(['price', 'pricecurrency', 'availability', 'sku', 'gtin13', 'mpn']);

/** How names and plain values are taken down. */
export interface InlineReading {
  nameOf(this: void, written: string): string;
  read(this: void, page: Outline, box: OutlineNode, property: string): string;
}

const FOR_PRODUCTS: InlineReading = { nameOf: term, read: valueOf };

export const readMicrodata = (page: Outline, reading = FOR_PRODUCTS): Thing[] => read(page, MICRODATA, reading);
export const readRdfa = (page: Outline, reading = FOR_PRODUCTS): Thing[] => read(page, RDFA, reading);

/** Themes often lose the scope around a product's properties. One that has a single value can only be the product's. */
export function readStrayMicrodata(page: Outline): Thing {
  const thing: Thing = { source: 'microdata', types: ['product'], properties: new Map() };
  for (const box of page.attributeNames.has('itemprop') ? page.boxes : []) {
    const property = box.attributes.itemprop && term(box.attributes.itemprop);
    if (property && STRAYS.has(property)) addValue(thing, property, valueOf(page, box, property));
  }
  for (const [property, values] of thing.properties) if (new Set(values).size > 1) thing.properties.delete(property);
  return thing;
}

function read(page: Outline, syntax: Syntax, reading: InlineReading): Thing[] {
  if (!page.attributeNames.has(syntax.scope) && !page.attributeNames.has(syntax.type)) return [];
  const terms = (list: string | undefined): string[] => (list ? list.trim().split(/\s+/, 8).map(reading.nameOf) : []);
  const things: Thing[] = [];
  const scopes: (Thing | undefined)[] = [];
  const referrers = new Map<string | undefined, Thing>();
  const thingAt = new Map<OutlineNode, Thing>();

  for (const box of page.boxes) {
    const { attributes } = box;
    if (attributes[syntax.scope] === undefined && attributes[syntax.type] === undefined) continue;
    const thing: Thing = { source: syntax.source, types: terms(attributes[syntax.type]), properties: new Map(), box };
    things.push(thing);
    thingAt.set(box, thing);
    for (const id of attributes.itemref?.split(/\s+/) ?? []) referrers.set(id, thing);
  }

  for (const box of page.boxes) {
    const { attributes } = box;
    const owner = referrers.get(attributes.id) ?? (box.parent && scopes[box.parent.index]);
    const thing = thingAt.get(box);
    scopes.push(thing ?? owner);
    if (!owner) continue;
    const written = attributes[syntax.property] ?? (syntax === RDFA ? relation(box) : undefined);
    for (const property of terms(written)) {
      addValue(owner, property, thing ?? reading.read(page, box, property));
      if (thing) thing.owner = { thing: owner, property };
    }
    if (!thing || thing.owner) continue;
    // An offer inside a product is its offer, though the shop forgot to say so.
    if (thing.types.some((type) => /^(?:aggregate)?offer$/i.test(type))) addValue(owner, 'offers', thing);
    thing.owner = { thing: owner, property: '' };
  }
  return things;
}

function relation({ attributes: { rel } }: OutlineNode): string | undefined {
  return rel?.includes(':') ? rel : undefined;
}

function valueOf(page: Outline, box: OutlineNode, property: string): string {
  const { content, href, src, resource, value } = box.attributes;
  const link = LINKS.has(property) ? (resource ?? href ?? box.attributes['data-src'] ?? src) : undefined;
  const stated = content || link || (box.tag === 'data' || box.tag === 'input' ? value : undefined);
  return stated ? stated.replace(/\s+/g, ' ').trim() : textOf(page, box);
}
