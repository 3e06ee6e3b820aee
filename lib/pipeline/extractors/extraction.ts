import type { ConfigOf, ExtractorConfig } from '../../job/record-schema.ts';
import { term } from '../../products/thing.ts';
import type { ErrorPage } from '../error-pages/wording.ts';
import type { Extracted } from '../records.ts';
import type { ValveError } from '../valve-types.ts';

/** What one extractor makes of a page. */
export interface Reading {
  records: Extracted[];
  /** The types of record whose list is on the page, and empty. */
  emptyLists?: string[];
  /** Why there may be more records than these. */
  fault?: string;
}

export interface Extraction extends Omit<Reading, 'fault'> {
  errors: ValveError[];
  /** `article` has not found all of its text. */
  lacksText?: boolean;
  /** The other page that it names with `rel=canonical`. */
  canonical?: string;
  /** What the page turned out to be. It has no records then. */
  errorPage?: ErrorPage;
}

export const joined = (all: Extraction[]): Extraction => ({
  records: all.flatMap(({ records }) => records),
  errors: all.flatMap(({ errors }) => errors),
  emptyLists: all.flatMap(({ emptyLists = [] }) => emptyLists),
  canonical: all.find(({ canonical }) => canonical)?.canonical,
});

export const readsWholeJson = (config: ExtractorConfig): config is ConfigOf<'json'> & { script?: undefined } =>
  config.type === 'json' && !config.script;

/** Whether records of a type may be an extractor's. Without a `name`, those of `schema` have their item's type. */
export function givesType(config: ExtractorConfig, type: string): boolean {
  if ('name' in config && config.name) return type === config.name;
  if (config.type !== 'schema') return type === config.type;
  return config.types?.some((wanted) => term(wanted) === term(type)) ?? /^[A-Z]/.test(type);
}
