/** The parts of a job that say how records are extracted and filtered. */
import * as z from 'zod';
import { messageOf } from '../errors.ts';
import { compileJsonPath } from './json-path.ts';
import { patternMatcher, regexMatcher } from './pattern.ts';
import { selectorFault } from './selector.ts';
import { duration, listOf, name, pattern, size, word } from './values.ts';

export const compiledBy = (text: z.ZodString, compile: (text: string) => unknown): z.ZodString =>
  text.superRefine((value, context) => {
    try {
      compile(value);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
    }
  });

const patterns = listOf(compiledBy(pattern, patternMatcher));
export const match = patterns.optional().describe('The URLs that this applies to. Left out, all.');
export const timeLimit = duration.refine(
  (ms) => ms >= 100 && ms <= 300_000,
  'expected a time from 100ms to 5m, such as 10s',
);

export const selector = z.string().superRefine((value, context) => {
  const fault = selectorFault(value);
  if (fault) context.addIssue({ code: 'custom', message: `expected a CSS selector, and "${value}" is none: ${fault}` });
});

export const jsonPath = compiledBy(z.string(), compileJsonPath);

export const userModule = {
  module: z.string().min(1).describe('A TypeScript or JavaScript file beside the job file.'),
  options: z.record(z.string(), z.unknown()).default({}).describe('Handed to the module.'),
  timeout: timeLimit.default(10_000).describe('The longest that one call of the module may take.'),
};

export const moduleSchema = z.preprocess(
  (module) => (typeof module === 'string' ? { module } : module),
  z.strictObject({ ...userModule, match }),
);

const FIELD_TYPES = ['text', 'number', 'price', 'url', 'boolean', 'date', 'html', 'markdown'] as const;

export interface FieldRule {
  selector?: string;
  attribute?: string;
  as?: (typeof FIELD_TYPES)[number];
  list?: boolean;
  each?: string;
  fields?: Record<string, FieldRule>;
}

const fields: z.ZodType<Record<string, FieldRule>, Record<string, unknown>> = z
  .record(
    z.string(),
    z.lazy(() => z.preprocess((rule) => (typeof rule === 'string' ? { selector: rule } : rule), fieldRule)),
  )
  .refine((rules) => Object.keys(rules).length > 0, 'expected at least one field, such as "name: h1"');

const fieldRule = z
  .strictObject({
    selector: selector.optional().describe('Where the value is. Left out, in the item itself.'),
    attribute: z.string().min(1).optional().describe('Read this attribute and not the text.'),
    as: word(FIELD_TYPES).optional().describe('The type of the value. The default is text.'),
    list: z.boolean().optional().describe('Take every match and not only the first.'),
    each: selector.optional().describe('Makes a list, with an entry for each element that matches.'),
    fields: fields.optional().describe('Makes the value an object with these fields.'),
  })
  .refine((rule) => !(rule.each && rule.selector), 'expected "each" or "selector", not both')
  .refine((rule) => !(rule.fields && (rule.as ?? rule.attribute)), 'expected "as" and "attribute" inside "fields"');

const recordKind = {
  name: name.optional().describe('The "type" of its records.'),
  key: listOf(z.string()).optional().describe("The fields that tell a page's records apart."),
};

export const extractorSchema = z.preprocess(
  (type) => (typeof type === 'string' ? { type } : type),
  z.discriminatedUnion('type', [
    z.strictObject({ type: z.literal('product'), match }),
    z.strictObject({
      type: z.literal('article'),
      match,
      content: selector.optional().describe('Where the main content is. Left out, it is searched for.'),
      exclude: listOf(selector).optional().describe('Elements to leave out of the Markdown.'),
      links: z.boolean().optional().describe('False leaves out the addresses of links and images.'),
    }),
    z
      .strictObject({
        type: z.literal('selectors'),
        match,
        ...recordKind,
        each: selector.optional().describe('Makes a record of each element that matches, and not one of the page.'),
        fields,
      })
      .refine(({ key = [], fields }) => key.every((field) => field in fields), {
        path: ['key'],
        message: 'expected names from "fields"',
      }),
    z.strictObject({ type: z.literal('module'), match, ...recordKind, ...userModule }),
  ]),
);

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
export type FilterConfig = z.output<typeof filterSchema>;
