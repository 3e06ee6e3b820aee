/** What an address of the HTTP API takes and gives. The server and the OpenAPI file are both made from these. */
import type * as z from 'zod';
import { GossamerError } from '../errors.ts';
import { isMapping, valueAt } from '../job/problem.ts';
import type { Callers } from '../operations/callers/callers.ts';

/** One request, through either door. */
export interface Call {
  callers: Callers;
  signal: AbortSignal;
  /** How much JSON a page of rows may be. */
  pageBytes: number;
  progress?(done: number, total: number | undefined, message: string): void;
}

export interface HttpCall extends Call {
  /** As the caller wrote it. */
  url: URL;
  headers: Headers;
  /** No answer can be longer, where the host has such a limit. */
  mostBytes: number;
}

export interface Route {
  method: 'GET' | 'POST' | 'DELETE';
  /** With `{name}` for a parameter. */
  path: string;
  summary: string;
  /** The path's parameters together with the query of a GET, or the body of a POST. */
  input: z.ZodObject;
  /** Without `success`. */
  output: z.ZodObject;
  /** Clients take a refusal for the end of the results, so it waits its turn and is not refused. */
  waits?: boolean;
  answer(input: never, call: HttpCall): Promise<object>;
}

export const route = <Input extends z.ZodObject, Output extends z.ZodObject>(
  definition: Omit<Route, 'input' | 'output' | 'answer'> & {
    input: Input;
    output: Output;
    answer(input: z.output<Input>, call: HttpCall): Promise<z.input<Output>>;
  },
): Route => definition;

const MOST_NAMED = 10;

function describe(issue: z.core.$ZodIssue, input: unknown): string {
  const place = issue.path.join('.');
  if (issue.code === 'unrecognized_keys')
    return `Gossamer does not offer ${issue.keys
      .slice(0, MOST_NAMED)
      .map((key) => `"${place && `${place}.`}${key.slice(0, 100)}"`)
      .join(', ')}.`;
  if (issue.code === 'invalid_type' && valueAt(input, issue.path) === undefined) return `"${place}" is missing.`;
  return `"${place}": ${issue.message.replace(/\.$/, '')}.`;
}

/** Some clients write `null` for what they leave out. */
const withoutNulls = (value: unknown, depth = 3): unknown =>
  isMapping(value) && depth > 0
    ? Object.fromEntries(
        Object.entries(value).flatMap(([key, inner]) =>
          inner === null ? [] : [[key, withoutNulls(inner, depth - 1)]],
        ),
      )
    : value;

export function parseInput(schema: z.ZodType, given: unknown): unknown {
  const input = withoutNulls(given);
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  throw new GossamerError(
    'USAGE',
    error.issues
      .slice(0, MOST_NAMED)
      .map((issue) => describe(issue, input))
      .join(' '),
  );
}
