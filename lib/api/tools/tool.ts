/** What an assistant can do. A description is all the documentation that it gets. */
import * as z from 'zod';
import { count } from '../../job/values.ts';
import type { Call } from '../route.ts';

export interface Tool {
  title: string;
  description: string;
  input: z.ZodObject;
  output: z.ZodObject;
  /** Left out, it changes nothing. */
  changes?: true;
  /** It makes requests to sites. */
  fetches?: true;
  run(input: never, call: Call): Promise<object>;
}

export const tool = <Input extends z.ZodObject, Output extends z.ZodObject>(
  definition: Omit<Tool, 'input' | 'output' | 'run'> & {
    input: Input;
    output: Output;
    run(input: z.output<Input>, call: Call): Promise<z.input<Output>>;
  },
): Tool => definition;

/** Most clients give up on a call after a minute. */
export const LONGEST_CALL = 50_000;

export const url = z.string().describe('An http or https URL.');
export const job = z.string().max(200).describe('The name of a job, as `crawl` or `jobs` gave it.');
export const run = count(1).optional().describe('Which run of the job. The default is the latest.');
export const offset = count(0).prefault(0).describe('Where to go on: the `nextOffset` of the answer before.');
export const limit = (usual: number): z.ZodType<number, number | undefined> =>
  count(1, 1000).prefault(usual).describe('The most to return.');

export const incomplete = z.string().optional().describe('What the result lacks, and why. Absent if it is whole.');
export const nextOffset = z
  .number()
  .optional()
  .describe('Present if the result is cut. Pass it as `offset` for the rest.');

export const sentences = (...parts: (string | false | undefined)[]): string | undefined =>
  parts.filter(Boolean).join(' ') || undefined;
