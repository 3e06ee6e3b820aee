/** The job file's `render`. */
import * as z from 'zod';
import { selectorFault } from './selector.ts';
import { duration, listOf, pattern, word } from './values.ts';

/** Extractors know these, and a browser does not. */
const NOT_CSS =
  /:(i?contains|eq|gt|lt|nth)\(|:(first|last|even|odd|button|header|input|parent|text|submit|selected)(?![\w-])/;

const selector = z.string().superRefine((value, context) => {
  const extension = NOT_CSS.exec(value.replace(/"[^"]*"|'[^']*'/g, ''))?.[0];
  const fault = selectorFault(value) ?? (extension && `a browser does not know ${extension.replace('(', '()')}`);
  if (fault) context.addIssue({ code: 'custom', message: `expected a CSS selector, and "${value}" is none: ${fault}` });
});

export type Step = { fill: string; with: string } | { select: string; with: string } | { click: string };

const step = z
  .strictObject({
    fill: selector.optional().describe('A field to type into.'),
    select: selector.optional().describe('A list to choose from.'),
    click: selector.optional().describe('Something to click.'),
    with: z
      .union([z.string(), z.number(), z.boolean()])
      .transform(String)
      .optional()
      .describe("The text, or the option's value or label."),
  })
  .refine(
    ({ fill, select, click }) => [fill, select, click].filter(Boolean).length === 1,
    'expected one of "fill", "select" and "click" in each step',
  )
  .refine(
    (written) => (written.click === undefined) !== (written.with === undefined),
    'expected "with" beside "fill" or "select", and not beside "click"',
  );

const LONGEST_TIMEOUT = 300_000;

export const renderMode = word(['never', 'auto', 'always']);

const inFull = z.strictObject({
  when: renderMode.default('always').describe('Which pages go through the browser. "auto" finds out which need it.'),
  match: listOf(pattern).optional().describe('Only these URLs are rendered.'),
  waitFor: selector.optional().describe('A page is not done before this is in it.'),
  click: listOf(selector).default([]).describe('Pressed for as long as that brings more, as "load more" does.'),
  steps: listOf(step).default([]).describe('Done on each rendered page before it is read.'),
  timeout: duration
    .refine((ms) => ms >= 1000 && ms <= LONGEST_TIMEOUT, 'expected a time from 1s to 5m')
    .default(30_000)
    .describe('The longest that a page may take in the browser.'),
  screenshot: z.boolean().default(false).describe('Store a picture of each rendered page.'),
});

const WORDS = new Map<unknown, string>([
  [true, 'always'],
  [false, 'never'],
]);

export const renderSchema = z.preprocess(
  (written) => (typeof written === 'string' || WORDS.has(written) ? { when: WORDS.get(written) ?? written } : written),
  inFull,
) as z.ZodType<RenderSettings, RenderSettings['when'] | z.input<typeof inFull>>;

export type RenderSettings = Omit<z.output<typeof inFull>, 'steps'> & { steps: Step[] };

export const renderSettingsOf = ({ render }: { render?: RenderSettings }): RenderSettings =>
  render ?? renderSchema.parse('never');
