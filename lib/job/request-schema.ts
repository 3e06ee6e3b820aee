/** The parts of a job that say what is asked for beyond plain links: POSTs and the later pages of lists. */
import * as z from 'zod';
import { jsonPath, match, selector } from './record-schema.ts';
import { count } from './values.ts';

/** A URL's item holds its request. */
const LARGEST_BODY = 100_000;

export const writtenRequest = {
  url: z.string().describe('Where the request goes.'),
  method: z
    .preprocess((method) => (typeof method === 'string' ? method.toUpperCase() : method), z.enum(['GET', 'POST']))
    .optional()
    .describe('The default is POST if there is a body.'),
  json: z.unknown().optional().describe('Sent as JSON.'),
  form: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
    .optional()
    .describe('Sent as a form.'),
  body: z.string().optional().describe('Sent as it is.'),
  type: z
    .string()
    .regex(/^[\x20-\x7e]+$/)
    .optional()
    .describe('The media type of "body".'),
};

export function checkBody(
  { method, json, form, body }: z.output<z.ZodObject<typeof writtenRequest>>,
  context: z.RefinementCtx,
): void {
  const bodies = [json, form, body].filter((given) => given !== undefined);
  const refuse = (message: string): void => context.addIssue({ code: 'custom', message });
  if (bodies.length > 1) refuse('expected one of "json", "form" and "body"');
  else if (bodies.length > 0 && method === 'GET') refuse('expected "method: POST", since a GET has no body');
  else if (JSON.stringify(bodies).length > LARGEST_BODY) refuse(`expected a body of at most ${LARGEST_BODY / 1000} kB`);
}

export const requestSchema = z.strictObject(writtenRequest).superRefine(checkBody);

const pathOrSelector = z.string().superRefine((text, context) => {
  for (const { message } of (text.startsWith('$') ? jsonPath : selector).safeParse(text).error?.issues ?? [])
    context.addIssue({ code: 'custom', message });
});

const place = z
  .string()
  .regex(
    /^(?:[^$].*|\$(?:\.[\w-]+|\[\d+\])+)$/,
    'expected the name of a parameter, or a path such as $.variables.after',
  );

export const pagingSchema = z
  .strictObject({
    match,
    cursor: jsonPath.optional().describe('The JSONPath of the value that asks for the next page.'),
    into: place.optional().describe("The parameter, or the path in the request's JSON, that takes the cursor."),
    next: pathOrSelector.optional().describe("The next page's URL, by JSONPath or CSS selector."),
    count: place.optional().describe('The parameter or path that counts up until a page brings nothing new.'),
    step: count(1).optional().describe('How much it grows. The default is 1, and for an offset the number of rows.'),
  })
  .refine(
    ({ cursor, next, count }) => [cursor, next, count].filter(Boolean).length === 1,
    'expected one of "cursor", "next" and "count"',
  )
  .refine(({ cursor, into }) => !cursor === !into, 'expected "cursor" and "into" together');

export type PagingRule = z.output<typeof pagingSchema>;
