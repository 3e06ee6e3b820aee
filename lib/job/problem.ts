import { GossamerError } from '../errors.ts';

export type Path = readonly PropertyKey[];

/** One thing wrong with a job. The message is whole sentences, and repeats no secret. */
export interface Problem {
  path: Path;
  message: string;
  line?: number;
}

const MOST_SHOWN = 50;

/** It keeps its problems apart, for a form to show each beside its field. */
export class BadJob extends GossamerError {
  readonly problems: Problem[];

  constructor(message: string, problems: Problem[]) {
    super('BAD_JOB', message);
    this.problems = problems;
  }
}

/** One error for all the problems of a job, in the order of their lines. */
export function badJob(source: string, problems: Problem[]): BadJob {
  const sorted = problems.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
  const lines = [...new Set(sorted.map(describe))];
  const heading = `${source} has ${lines.length === 1 ? 'a problem' : `${lines.length} problems`}:`;
  const more = lines.length > MOST_SHOWN ? [`and ${lines.length - MOST_SHOWN} more`] : [];
  return new BadJob([heading, ...lines.slice(0, MOST_SHOWN), ...more].join('\n  '), sorted.slice(0, MOST_SHOWN));
}

function describe({ path, message, line }: Problem): string {
  const keys = path.filter((step) => typeof step === 'string').join('.');
  return [line && `line ${line}`, keys, message]
    .filter(Boolean)
    .join(': ')
    .replace(/\p{Cc}/gu, ' ');
}

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** What the user wrote at a path. An index is passed over where one entry stands for a list. */
export const valueAt = (input: unknown, path: Path): unknown =>
  path.reduce<unknown>((value, step) => {
    if (typeof step === 'number') return Array.isArray(value) ? value[step] : value;
    return isMapping(value) ? value[String(step)] : undefined;
  }, input);
