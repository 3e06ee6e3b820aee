/** The parts of a job that say how records are extracted and filtered. */
import * as z from 'zod';
import { columnFields, compiledBy, fields, jsonFields, jsonPath, selector } from './field-schema.ts';
import { patternMatcher, regexMatcher } from './pattern.ts';
import { duration, listOf, name, pattern, size } from './values.ts';

export { compiledBy, jsonPath, selector };

const patterns = listOf(compiledBy(pattern, patternMatcher));
export const match = patterns.optional().describe('The URLs that this applies to. Left out, all.');
export const timeLimit = duration.refine(
  (ms) => ms >= 100 && ms <= 300_000,
  'expected a time from 100ms to 5m, such as 10s',
);

export const userModule = {
  module: z.string().min(1).describe('A TypeScript or JavaScript file beside the job file.'),
  options: z.record(z.string(), z.unknown()).default({}).describe('Handed to the module.'),
  timeout: timeLimit.default(10_000).describe('The longest that one call of the module may take.'),
};

export const moduleSchema = z.preprocess(
  (module) => (typeof module === 'string' ? { module } : module),
  z.strictObject({ ...userModule, match }),
);

const recordKind = {
  name: name.optional().describe('The "type" of its records.'),
  key: listOf(z.string()).optional().describe("The fields that tell a page's records apart."),
};

const itemFields = jsonFields.optional().describe("What to take from an item. Left out, the item's own fields.");

const follow = <Fields extends z.ZodType>(link: z.ZodString, fields: Fields) =>
  z
    .strictObject({
      link: link.describe("Where an item's link is."),
      fields: fields.describe('What to take from the linked page.'),
    })
    .optional()
    .describe('Joins each item with the page that it links to.');

const anyExtractor = z
  .discriminatedUnion('type', [
    z.strictObject({ type: z.literal('product'), match }),
    z.strictObject({
      type: z.literal('article'),
      match,
      content: selector.optional().describe('Where the main content is. Left out, it is searched for.'),
      exclude: listOf(selector).optional().describe('Elements to leave out of the Markdown.'),
      links: z.boolean().optional().describe('False leaves out the addresses of links and images.'),
    }),
    z.strictObject({
      type: z.literal('selectors'),
      match,
      ...recordKind,
      each: selector.optional().describe('Makes a record of each element that matches, and not one of the page.'),
      fields,
      follow: follow(selector, fields),
    }),
    z
      .strictObject({
        type: z.literal('json'),
        match,
        ...recordKind,
        script: selector.optional().describe('The element of an HTML page that holds the JSON, or its variable.'),
        attribute: z.string().min(1).optional().describe("The JSON is in this attribute of `script`'s element."),
        each: jsonPath.optional().describe('Makes a record of each value that this JSONPath selects.'),
        fields: itemFields,
        follow: follow(jsonPath, z.union([jsonFields, fields])),
      })
      .refine(({ script, attribute }) => script ?? !attribute, 'expected "script" beside "attribute"'),
    z.strictObject({
      type: z.literal('schema'),
      match,
      ...recordKind,
      types: listOf(z.string().min(1)).optional().describe('schema.org types. Left out, every outermost item.'),
      fields: itemFields,
    }),
    z.strictObject({
      type: z.literal('table'),
      match,
      ...recordKind,
      selector: selector.optional().describe('The tables, or what they lie in. Left out, every table of data.'),
      fields: columnFields.optional().describe('What to take from a row. Left out, every column under its head.'),
    }),
    z.strictObject({ type: z.literal('module'), match, ...recordKind, ...userModule }),
  ])
  .refine(
    (config) =>
      !('fields' in config && config.fields) ||
      (config.key ?? []).every(
        (field) => field in { ...config.fields, ...('follow' in config && config.follow?.fields) },
      ),
    {
      path: ['key'],
      message: 'expected names from "fields"',
    },
  );

/** An extractor as a user writes it. One that needs no settings may be named by its type alone. */
export type WrittenExtractor = z.input<typeof anyExtractor> | 'product' | 'article' | 'json' | 'schema' | 'table';

export const extractorSchema: z.ZodType<z.output<typeof anyExtractor>, WrittenExtractor> = z.preprocess(
  (type) => (typeof type === 'string' ? { type } : type),
  anyExtractor,
) as never;

const PAGE_TESTS = ['types', 'minSize', 'maxSize', 'urls', 'excludeUrls'] as const;
const RECORD_TESTS = ['required', 'min', 'max', 'pattern', 'oneOf'] as const;

export const filterSchema = z
  .strictObject({
    name: z.string().min(1).optional().describe('What the processors report calls it.'),
    match,
    types: listOf(z.string().min(1)).optional().describe('Keep pages of these media types, such as text/* or html.'),
    minSize: size.optional().describe('Keep pages of at least this size.'),
    maxSize: size.optional().describe('Keep pages of at most this size.'),
    urls: patterns.optional().describe('Fetch only these URLs.'),
    excludeUrls: patterns.optional().describe('Do not fetch these URLs.'),
    field: z.string().min(1).optional().describe('The field of a record that is tested.'),
    required: z
      .union([z.boolean(), listOf(z.string().min(1))])
      .optional()
      .describe('Keep records that have "field", or all the fields named here.'),
    min: z.number().optional().describe('Keep records whose field is at least this.'),
    max: z.number().optional().describe('Keep records whose field is at most this.'),
    pattern: compiledBy(z.string(), regexMatcher).optional().describe('Keep records whose field matches this regex.'),
    oneOf: listOf(z.union([z.string(), z.number(), z.boolean()]))
      .optional()
      .describe('Keep records whose field is one of these.'),
  })
  .superRefine((filter, context) => {
    const refuse = (message: string): void => context.addIssue({ code: 'custom', message });
    const onRecords = RECORD_TESTS.filter((test) => filter[test] !== undefined);
    const onPages = PAGE_TESTS.filter((test) => filter[test] !== undefined);
    const needsField = onRecords.find((test) => !(test === 'required' && Array.isArray(filter.required)));
    if (onRecords.length === 0 && (filter.field || onPages.length === 0)) {
      refuse(`expected a test: ${(filter.field ? RECORD_TESTS : [...PAGE_TESTS, ...RECORD_TESTS]).join(', ')}`);
    } else if (onRecords.length > 0 && onPages.length > 0) {
      refuse(`expected two filters, since "${onPages[0]}" tests pages and "${onRecords[0]}" tests records`);
    } else if (needsField && !filter.field) {
      refuse(`expected "field" beside "${needsField}"`);
    } else if (
      (filter.min ?? -Infinity) > (filter.max ?? Infinity) ||
      (filter.minSize ?? 0) > (filter.maxSize ?? Infinity)
    ) {
      refuse('expected the least value to be no more than the greatest');
    }
  });

export type ModuleConfig = z.output<typeof moduleSchema>;
export type ExtractorConfig = z.output<typeof extractorSchema>;
export type ConfigOf<Type> = Extract<ExtractorConfig, { type: Type }>;
export type FilterConfig = z.output<typeof filterSchema>;
