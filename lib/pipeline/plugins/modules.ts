/** Turns the modules that a job names into source texts that run anywhere. */
import { existsSync } from 'node:fs';
import { createRequire, SourceMap, type SourceMapPayload } from 'node:module';
import { dirname, resolve } from 'node:path';
import type * as Esbuild from 'esbuild';
import { GossamerError, messageOf } from '../../errors.ts';
import type { Job } from '../../job/schema.ts';

/** Returns what `bundleModule` made of a module, given its path as the job has it. */
export type ModuleLoader = (path: string) => Promise<string>;

const MAP_COMMENT = '//# sourceMappingURL=data:application/json;base64,';

export function modulePaths(job: Pick<Job, 'extract' | 'valves' | 'sinks'>): string[] {
  const entries = [...job.extract, ...job.valves, ...job.sinks];
  return [...new Set(entries.flatMap((entry) => ('module' in entry ? [entry.module] : [])))];
}

/** One CommonJS text with all that the module imports. It is synchronous because a CDK construct must be. */
export function bundleModule(path: string): string {
  const file = resolve(path);
  if (!existsSync(file)) {
    throw new GossamerError('BAD_JOB', `The module ${path} does not exist. Give its path from the job file's folder.`);
  }
  const require = createRequire(import.meta.url);
  const esbuild = require('esbuild') as typeof Esbuild;
  try {
    return esbuild.buildSync({
      entryPoints: [file],
      absWorkingDir: dirname(file),
      bundle: true,
      write: false,
      platform: 'node',
      format: 'cjs',
      target: 'node20',
      logLevel: 'silent',
      sourcemap: 'inline',
      sourcesContent: false,
      // The thread that runs the module supplies this one.
      external: ['gossamer-crawler'],
      // Lets a module import cheerio without installing it.
      nodePaths: require.resolve.paths('cheerio') ?? [],
      define: { 'import.meta.url': '"file:///module.js"' },
    }).outputFiles[0]!.text;
  } catch (error) {
    throw new GossamerError(
      'BAD_JOB',
      `The module ${path} does not compile. Mend it and try again. ${messageOf(error)}`,
    );
  }
}

/** A bundled module's code, and the source map that ends it. Formats 1 and 2 stored none. */
export function partsOfModule(source: string): { code: string; map?: SourceMapPayload } {
  const at = source.lastIndexOf(MAP_COMMENT);
  if (at < 0) return { code: source };
  const json = Buffer.from(source.slice(at + MAP_COMMENT.length), 'base64').toString();
  return { code: source.slice(0, at), map: JSON.parse(json) as SourceMapPayload };
}

/** The innermost place in the user's own files that a stack names, as `api.ts:12`. */
export function placeInModule(source: string, stack: string): string | undefined {
  const { map } = partsOfModule(source);
  const origins = map && new SourceMap(map);
  for (const [, line, column] of origins ? stack.matchAll(/\bgossamer-module:(\d+):(\d+)/g) : []) {
    const origin = origins!.findOrigin(Number(line), Number(column));
    if ('fileName' in origin && !origin.fileName.includes('node_modules'))
      return `${origin.fileName}:${origin.lineNumber}`;
  }
  return undefined;
}

/** Bundles modules as they are asked for, with paths taken from a folder. */
export const modulesIn =
  (folder: string): ModuleLoader =>
  async (path) =>
    bundleModule(resolve(folder, path));
