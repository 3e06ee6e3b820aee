/** The part of an extractor that says where each field is, and how its value is read. */
import * as z from 'zod';
import { messageOf } from '../errors.ts';
import { compileJsonPath } from './json-path.ts';
import { regexMatcher } from './pattern.ts';
import { selectorFault } from './selector.ts';
import { word } from './values.ts';

export const compiledBy = (text: z.ZodString, compile: (text: string) => unknown): z.ZodString =>
  text.superRefine((value, context) => {
    try {
      compile(value);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
    }
  });

export const selector = z.string().superRefine((value, context) => {
  const fault = selectorFault(value);
  if (fault) context.addIssue({ code: 'custom', message: `expected a CSS selector, and "${value}" is none: ${fault}` });
});

export const jsonPath = compiledBy(z.string(), compileJsonPath);

const FIELD_TYPES = ['text', 'number', 'price', 'url', 'boolean', 'date', 'html', 'markdown'] as const;

const valueKeys = {
  as: word(FIELD_TYPES).optional().describe('The type of the value.'),
  regex: compiledBy(z.string().min(1), regexMatcher)
    .optional()
    .describe('Take only what this regex matches, or its first group. It is applied before `as`.'),
  list: z.boolean().optional().describe('Take every match and not only the first.'),
};

/** How a value is read, wherever it was found. */
export interface ValueRule {
  as?: (typeof FIELD_TYPES)[number];
  regex?: string;
  list?: boolean;
}

export interface FieldRule extends ValueRule {
  selector?: string;
  attribute?: string;
  each?: string;
  fields?: Record<string, FieldRule>;
}

export interface JsonFieldRule extends ValueRule {
  path?: string;
  each?: string;
  fields?: Record<string, JsonFieldRule>;
}

export interface ColumnRule extends Omit<FieldRule, 'each' | 'fields'> {
  column: string;
}

/** Fields as a user writes them: a text stands for the rule's chief key. */
export type WrittenFields<Rule> = Record<string, string | WrittenRule<Rule>>;
export type WrittenRule<Rule> = { [Key in keyof Rule]: Key extends 'fields' ? WrittenFields<Rule> : Rule[Key] };

const fieldsOf = <Rule>(
  rule: () => z.ZodType<Rule>,
  chiefKey: keyof Rule,
  example: string,
): z.ZodType<Record<string, Rule>, WrittenFields<Rule>> =>
  z
    .record(
      z.string(),
      z.lazy(() => z.preprocess((text) => (typeof text === 'string' ? { [chiefKey]: text } : text), rule())),
    )
    .refine((rules) => Object.keys(rules).length > 0, `expected at least one field, such as "${example}"`) as never;

const elementKeys = {
  selector: selector.optional().describe('Where the value is. Left out, in the item itself.'),
  attribute: z.string().min(1).optional().describe('Read this attribute and not the text.'),
};

export const fields = fieldsOf<FieldRule>(() => fieldRule, 'selector', 'name: h1');

const fieldRule: z.ZodType<FieldRule> = z
  .strictObject({
    ...elementKeys,
    ...valueKeys,
    each: selector.optional().describe('Makes a list, with an entry for each element that matches.'),
    fields: fields.optional().describe('Makes the value an object with these fields.'),
  })
  .refine((rule) => !(rule.each && rule.selector), 'expected "each" or "selector", not both')
  .refine(
    (rule) => !(rule.fields && (rule.as ?? rule.attribute ?? rule.regex)),
    'expected "as", "attribute" and "regex" inside "fields"',
  );

export const jsonFields = fieldsOf<JsonFieldRule>(() => jsonFieldRule, 'path', 'name: $.title');

const jsonFieldRule: z.ZodType<JsonFieldRule> = z
  .strictObject({
    path: jsonPath.optional().describe('Where the value is, with $ for the item. Left out, the item itself.'),
    ...valueKeys,
    each: jsonPath.optional().describe('Makes a list, with an entry for each value that this selects.'),
    fields: jsonFields.optional().describe('Makes the value an object with these fields.'),
  })
  .refine((rule) => !(rule.each && rule.path), 'expected "each" or "path", not both')
  .refine((rule) => !(rule.fields && (rule.as ?? rule.regex)), 'expected "as" and "regex" inside "fields"');

const columnRule = z.strictObject({
  column: z.string().min(1).describe("The column's head, in any letter case."),
  ...elementKeys,
  ...valueKeys,
});

export const columnFields = fieldsOf<ColumnRule>(() => columnRule, 'column', 'price: Unit price');
