import { decodeHTMLStrict } from 'entities';
import { parseLooseJson } from './loose-json.ts';
import type { Outline } from './outline.ts';
import { addValue, term, type Thing, type ThingValue } from './thing.ts';

const MAX_VALUE_CHARACTERS = 2000;

/** How names and plain values are taken down. */
export interface JsonLdReading {
  nameOf(this: void, written: string): string;
  read(this: void, written: string | boolean): ThingValue;
}

const FOR_PRODUCTS: JsonLdReading = { nameOf: term, read: (written) => clean(String(written)) };

/** Every thing in the page's JSON-LD, in document order, with `@id` references resolved across scripts. */
export function readJsonLd(page: Outline, { nameOf, read } = FOR_PRODUCTS): Thing[] {
  const things = new Set<Thing>();
  const byId = new Map<unknown, Thing>();
  const pending: { json: unknown; owner?: Thing['owner'] }[] = page.scripts
    .filter(({ box }) => /ld\+json/i.test(box.attributes.type ?? ''))
    .map(({ code }) => ({ json: parseLooseJson(code) }))
    .reverse();

  for (let next = pending.pop(); next; next = pending.pop()) {
    const { json, owner } = next;
    if (Array.isArray(json)) {
      if (owner) (owner.thing.lists ??= new Set()).add(owner.property);
      for (const item of json.toReversed()) pending.push({ json: item, owner });
    } else if (typeof json === 'string' || typeof json === 'number' || typeof json === 'boolean') {
      if (owner) addValue(owner.thing, owner.property, typeof json === 'number' ? json : read(json));
    } else if (typeof json === 'object' && json !== null) {
      const node = json as Record<string, unknown>;
      const wrapped = node['@value'] ?? node['@list'] ?? node['@set'];
      if (wrapped !== undefined) {
        pending.push({ json: wrapped, owner });
        continue;
      }
      const types = typesOf(node).map(nameOf);
      const known = byId.get(node['@id']);
      const thing: Thing =
        known && !isAnother(known, types, node) ? known : { source: 'json-ld', types: [], properties: new Map() };
      if (node['@id'] && !known) byId.set(node['@id'], thing);
      if (types.length > 0) thing.types = types;
      if (owner) addValue(owner.thing, owner.property, thing);
      if (owner && types.length > 0 && !things.has(thing)) thing.owner = owner;
      if (types.length > 0) things.add(thing);
      for (const [key, value] of Object.entries(node).reverse()) {
        if (key === '@context') continue;
        pending.push({ json: value, owner: key === '@graph' ? undefined : { thing, property: nameOf(key) } });
      }
    }
  }
  return [...things];
}

function typesOf(node: Record<string, unknown>): string[] {
  const types = [node['@type'] ?? node['@Type'] ?? node.type].flat();
  return types.filter((type) => typeof type === 'string').slice(0, 8);
}

/** Shops give the page's URL as the `@id` of the page, the product and each of its offers alike. */
function isAnother(known: Thing, types: string[], node: Record<string, unknown>): boolean {
  if (types.length === 0 || known.types.length === 0) return false;
  const clashes = (key: string) => key in node && known.properties.has(key);
  return !types.some((type) => known.types.includes(type)) || clashes('sku') || clashes('price');
}

/** Templates escape for HTML inside JSON, some of them twice. */
function clean(text: string): string {
  return decodeHTMLStrict(decodeHTMLStrict(text.slice(0, MAX_VALUE_CHARACTERS)))
    .replace(/\s+/g, ' ')
    .trim();
}
