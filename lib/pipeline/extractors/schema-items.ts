/** The `schema` extractor: a page's schema.org items, whichever syntax they are written in. */
import type { CheerioAPI } from 'cheerio';
import { decodeHTMLStrict } from 'entities';
import type { Json } from '../../document/json.ts';
import type { ConfigOf } from '../../job/record-schema.ts';
import { type InlineReading, readMicrodata, readRdfa } from '../../products/inline-things.ts';
import { type JsonLdReading, readJsonLd } from '../../products/json-ld.ts';
import { outline, textOf } from '../../products/outline.ts';
import { localName, stringOf, term, type Thing, type ThingValue } from '../../products/thing.ts';
import type { Extracted } from '../records.ts';
import { recordOf } from './json-fields.ts';
import { isSubtype } from './schema-types.ts';
import { selectorContext } from './selectors.ts';

/** Items that refer to each other are written out in each place, which can far exceed the page. */
const MAX_VALUES = 500_000;
const MAX_DEPTH = 20;
const ADDRESS_PROPERTY = /^(?:url|sameAs|image|logo|item|license|additionalType|mainEntityOfPage)$|Url$/;
const TYPE_PROPERTY = /^@type$/i;

const jsonLd: JsonLdReading = {
  nameOf: localName,
  read: (written) => (typeof written === 'string' ? decodeHTMLStrict(written).trim() : written),
};

/** By the standard a link's value is always its address, but sites put `name` and `author` on links for their text. */
const inline = (base: string): InlineReading => ({
  nameOf: localName,
  read(page, box, property) {
    const { content, datetime, value, resource, href, src, data, 'data-src': lazy } = box.attributes;
    const text = (content ?? datetime ?? (box.tag === 'li' ? undefined : value))?.trim();
    if (text) return text;
    const shown = textOf(page, box, Infinity);
    const address = resource ?? href ?? lazy ?? src ?? data;
    const isAddress = address && (!shown || ADDRESS_PROPERTY.test(property) || address.includes('//schema.org/'));
    return isAddress ? (URL.parse(address, base)?.href ?? address) : shown;
  },
});

/** Returns a function that writes a thing as JSON. A reference is followed, but not the references beyond it. */
function jsonWriter(): (thing: Thing) => Record<string, Json> {
  let written = 0;

  function write(thing: Thing, outer: Thing[], isReferred: boolean): Record<string, Json> {
    const within = [...outer, thing];
    function jsonOf(value: ThingValue): Json {
      if (++written > MAX_VALUES) throw new Error(`the page's items hold more than ${MAX_VALUES} values`);
      if (typeof value !== 'object') return value;
      const id = stringOf(value, ['@id']);
      const isReference = id !== undefined && value.owner?.thing !== thing && value.types.length > 0;
      const isCutOff = within.includes(value) || within.length > MAX_DEPTH || (isReference && isReferred);
      if (isCutOff) return id ? { '@id': id } : {};
      const type = value.types.length > 1 ? value.types : value.types[0];
      return { ...(type && { '@type': type }), ...write(value, within, isReferred || isReference) };
    }
    const entries = [...thing.properties].flatMap(([name, all]) => {
      const isList = thing.lists?.has(name);
      const values = (isList ? all : [...new Set(all)]).filter((value) => value !== '').map(jsonOf);
      const isBlankNode = name === '@id' && typeof values[0] === 'string' && values[0].startsWith('_:');
      if (values.length === 0 || TYPE_PROPERTY.test(name) || isBlankNode) return [];
      return [[name, isList || values.length > 1 ? values : values[0]]];
    });
    return Object.fromEntries(entries) as Record<string, Json>;
  }

  return (thing) => write(thing, [], false);
}

function wantedType({ types: own, owner }: Thing, wanted: string[] | undefined): string | undefined {
  if (!wanted) return owner?.property ? undefined : own[0];
  return (
    own.find((type) => wanted.some((name) => term(name) === term(type))) ??
    wanted.map(localName).find((name) => own.some((type) => isSubtype(type, name)))
  );
}

export function schemaRecords($: CheerioAPI, url: string, config: ConfigOf<'schema'>): Extracted[] {
  const [page, context, jsonOf] = [outline($), selectorContext($, url), jsonWriter()];
  const reading = inline(context.base);
  const things = [...readJsonLd(page, jsonLd), ...readMicrodata(page, reading), ...readRdfa(page, reading)];
  const [syntaxOf, seen] = [new Map<string, string>(), new Set<string>()];
  return things.flatMap((thing) => {
    const type = wantedType(thing, config.types);
    if (!type) return [];
    const item = { ...(!thing.types.includes(type) && { '@type': thing.types[0]! }), ...jsonOf(thing) };
    // Many pages say the same in two syntaxes, or twice in one.
    const whole = JSON.stringify([type, item]);
    const label = `${type} ${stringOf(thing, ['name', 'title', 'headline', 'url']) ?? whole}`;
    if (seen.has(whole) || (syntaxOf.get(label) ?? thing.source) !== thing.source) return [];
    seen.add(whole);
    syntaxOf.set(label, thing.source);
    const record = recordOf(item, config.fields, context);
    return record ? [{ type: config.name ?? type, ...record }] : [];
  });
}
