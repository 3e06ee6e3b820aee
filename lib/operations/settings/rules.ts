/** What a job's owner may not change through a door, since only its file or a deployment can. */
import { isAbsolute, relative, resolve } from 'node:path';
import { type Backend, runsInProcess } from '../../backends/ports.ts';
import { usesBrowser } from '../../job/needs.ts';
import { isMapping, type Path, type Problem } from '../../job/problem.ts';
import { secretNamesIn } from '../../job/request.ts';
import type { Job } from '../../job/schema.ts';
import { namesSecret } from '../../job/secrets.ts';
import { isSeedFile } from '../../job/seed.ts';

type Named = [path: Path, text: string][];

function textsIn(value: unknown, path: Path = []): Named {
  if (typeof value === 'string') return [[path, value]];
  if (Array.isArray(value)) return value.flatMap((entry, at) => textsIn(entry, [...path, at]));
  return isMapping(value) ? Object.entries(value).flatMap(([key, entry]) => textsIn(entry, [...path, key])) : [];
}

const keysOf = (path: Path): string => path.filter((step) => typeof step === 'string').join('.');
const MODULE = /^(?:valves|(?:extract|valves|sinks)\.module)$/;

/**
 * It reads the jobs as they are written, so that no message tells whether a file exists. `folder` is that of the job's
 * file, if it has one.
 */
export function newFileProblems(before: unknown, after: unknown, folder: string | undefined): Problem[] {
  const had = new Set(textsIn(before).map(([path, text]) => `${path[0] as string} ${text}`));
  const modules = new Set(textsIn(before).flatMap(([path, text]) => (MODULE.test(keysOf(path)) ? text : [])));
  return textsIn(after).flatMap(([path, text]): Problem[] => {
    const keys = keysOf(path);
    if (MODULE.test(keys))
      return modules.has(text)
        ? []
        : [{ path, message: 'A module is code, so this page adds none. Add it to the job’s file with an editor.' }];
    const isFile =
      keys === 'seeds'
        ? isSeedFile(text, folder ?? '.')
        : /^(?:fetch\.cookies|discover\.from)$/.test(keys) && !namesSecret(text);
    if (!isFile || had.has(`${path[0] as string} ${text}`)) return [];
    const way = folder === undefined ? '..' : relative(folder, resolve(folder, text));
    const message = `This page can name a file only ${folder === undefined ? 'for a job that has a file of its own' : 'in the folder of the job’s own'}.`;
    return way.startsWith('..') || isAbsolute(way) ? [{ path, message }] : [];
  });
}

/** The parts of a stack that a job needs, and that only a deployment makes. */
export function deploymentProblems(backend: Backend, before: Job | undefined, after: Job): Problem[] {
  if (runsInProcess(backend)) return [];
  const only = (path: Path, what: string): Problem => ({ path, message: `Only a deployment can ${what}.` });
  const schedule = { schedule: undefined, timezone: 'UTC', enabled: true, ...before };
  const secrets = secretNamesIn(before);
  const tables = before?.sinks.flatMap((sink) => (sink.type === 'dynamodb' ? sink.table : [])) ?? [];
  return [
    ...(['schedule', 'timezone', 'enabled'] as const)
      .filter((key) => after[key] !== schedule[key])
      .map((key) => only([key], 'change a schedule on a stack')),
    ...(usesBrowser(after) && backend.capabilities.browser === 'none'
      ? [only(['render', 'when'], 'give this stack a browser')]
      : []),
    ...textsIn(after)
      .filter(([, text]) => secretNamesIn(text).some((name) => !secrets.includes(name)))
      .map(([path]) => only(path, 'give the stack another secret')),
    ...after.sinks.flatMap((sink, at) =>
      sink.type === 'dynamodb' && !tables.includes(sink.table)
        ? only(['sinks', at, 'table'], 'let the stack write to a table')
        : [],
    ),
  ];
}
