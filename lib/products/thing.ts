import type { OutlineNode } from './outline.ts';
import type { FieldSource } from './record.ts';

/** A schema.org item, whichever syntax it was written in. Things may refer to each other in cycles. */
export interface Thing {
  source: FieldSource;
  /** Types and property names are terms, unless the reader was given another way to spell them. */
  types: string[];
  properties: Map<string, ThingValue[]>;
  /** The thing that it was written inside, and as which property. */
  owner?: { thing: Thing; property: string };
  box?: OutlineNode;
  /** The properties that JSON-LD gave as a list, if only of one. */
  lists?: Set<string>;
}

export type ThingValue = string | number | boolean | Thing;

/** A name without its vocabulary. */
export const localName = (name: string): string => name.trim().split(/[/#:]/).findLast(Boolean) ?? '';

/** `https://schema.org/InStock`, `schema:InStock` and `instock` are one term. */
export const term = (name: string): string => localName(name).toLowerCase();

export function addValue(thing: Thing, property: string, value: ThingValue): void {
  const values = thing.properties.get(property);
  if (values) values.push(value);
  else thing.properties.set(property, [value]);
}

const MAX_LIST = 1000;

export function valuesOf(thing: Thing, ...properties: string[]): ThingValue[] {
  return properties.flatMap((property) => thing.properties.get(property)?.slice(0, MAX_LIST) ?? []);
}

export function thingsOf(thing: Thing, ...properties: string[]): Thing[] {
  return valuesOf(thing, ...properties).filter((value) => typeof value === 'object');
}

const PLACEHOLDER = /^(?:|null|undefined|none|false|n\/?a|-+|\{\{.*\}\})$/i;
/** Values past these are never looked at, so that a thing which many refer to costs each of them little. */
const MAX_VALUES = 8;

/** The first value that is text. A thing stands for its `inner` property: a brand for its name, an image for its URL. */
export function stringOf(thing: Thing, properties: string[], inner: string[] = []): string | undefined {
  for (const property of properties) {
    for (const value of thing.properties.get(property)?.slice(0, MAX_VALUES) ?? []) {
      const text = typeof value === 'object' ? stringOf(value, inner) : String(value);
      if (text !== undefined && !PLACEHOLDER.test(text)) return text;
    }
  }
  return undefined;
}
