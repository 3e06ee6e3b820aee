/** A stored job as its user might have written it: with units, and without what only repeats a default. */
import { isDeepStrictEqual } from 'node:util';
import { isMapping } from './problem.ts';
import { type Job, jobSchema } from './schema.ts';

const TIMES =
  /^(?:limits\.time|checkpoints\.every|revisit\.m..|politeness\.(?:delay|patience)|hosts\..+\.delay|(?:fetch|render|sinks|extract|valves)\.\w*timeout)$/i;
const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
  ['ms', 1],
] as const;

function timeText(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= size && ms % size === 0) ?? UNITS[4];
  return `${ms / size}${unit}`;
}

function shortened(value: unknown, keys: string): unknown {
  if (typeof value === 'number' && TIMES.test(keys)) return timeText(value);
  if (Array.isArray(value)) return value.map((entry) => shortened(entry, keys));
  if (!isMapping(value)) return value;
  const [only, other] = Object.keys(value);
  const isField = only === 'selector' && /^extract\.(?:follow\.)?fields\.[^.]+$/.test(keys);
  if (!other && (isField || (only === 'type' && keys === 'extract'))) return value[only];
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, shortened(entry, `${keys}.${key}`)]));
}

export function writtenOf(job: Job): Record<string, unknown> {
  const written = JSON.parse(JSON.stringify(job)) as Record<string, unknown>;
  for (const [section, schema] of Object.entries(jobSchema.shape)) {
    const read = (): string | undefined => JSON.stringify(schema.safeParse(written[section]).data);
    const meant = read();
    function prune(parent: Record<string, unknown>, key: string): void {
      const value = parent[key];
      parent[key] = undefined;
      if (isDeepStrictEqual(read(), meant)) return void delete parent[key];
      parent[key] = value;
      if (key === 'seeds' || key === 'fields' || key === 'hosts') return;
      for (const entry of [value].flat().filter(isMapping)) for (const inner of Object.keys(entry)) prune(entry, inner);
    }
    if (meant !== undefined) prune(written, section);
    if (section in written) written[section] = shortened(written[section], section);
  }
  return written;
}
