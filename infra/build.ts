import { copyFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type BuildOptions, buildSync, type Metafile } from 'esbuild';
import { pageScripts } from '../lib/page-scripts.ts';
import { installedPath, WASM_FILES } from '../lib/threads/wasm.ts';

/** Split into chunks, so that a start parses no library that its job does not use. */
export const bundling = () =>
  ({
    absWorkingDir: join(import.meta.dirname, '..'),
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // Parsing is most of a start. The AWS SDK's ES modules can be shaken, and its CommonJS ones cannot.
    mainFields: ['module', 'main'],
    conditions: ['module'],
    // Names stay, for the sake of stack traces.
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 200,
    // CommonJS libraries ask for Node's own modules through `require`, which an ES module lacks.
    banner: {
      js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
    },
    define: { BUILT_PAGE_SCRIPTS: JSON.stringify(JSON.stringify(pageScripts())) },
    metafile: true,
    logLevel: 'error',
  }) as const satisfies BuildOptions;

export const THREAD_PROGRAM = 'lib/pipeline/thread.ts';

const SQLITE_WASM = 'node-sqlite3-wasm/dist/node-sqlite3-wasm.wasm';

const PROGRAMS = ['trigger', 'fetcher', 'controller', 'check-seeds'];

/** A bundle of its own, so that the fetcher's is cut into no more chunks. It is deployed with the converters of theirs. */
export function buildApi(outdir: string): Metafile {
  const options = bundling();
  const { metafile } = buildSync({
    ...options,
    entryPoints: ['functions/api.ts', THREAD_PROGRAM],
    entryNames: '[name]',
    outdir,
    outExtension: { '.js': '.mjs' },
    alias: { libsql: './lib/backends/aws/wasm-sqlite.ts' },
    define: { ...options.define, __dirname: 'import.meta.dirname' },
  });
  copyFileSync(installedPath(SQLITE_WASM), join(outdir, basename(SQLITE_WASM)));
  return metafile;
}

export function buildFunctions(outdir: string): Metafile {
  const { metafile } = buildSync({
    ...bundling(),
    entryPoints: [...PROGRAMS.map((name) => `functions/${name}.ts`), THREAD_PROGRAM],
    entryNames: '[name]',
    outdir,
    outExtension: { '.js': '.mjs' },
  });
  for (const file of Object.values(WASM_FILES)) copyFileSync(installedPath(file), join(outdir, basename(file)));
  return metafile;
}
