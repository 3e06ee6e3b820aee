/**
 * Builds the package into dist/. Given a folder, it builds only the command line and the library, there.
 * Libraries are bundled: a crawl then starts with a third less CPU, and users run the very versions that were tested.
 */
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build, type Metafile } from 'esbuild';
import { buildFunctions, bundling, THREAD_PROGRAM } from '../infra/build.ts';
import { writeDeclarations } from './declarations.ts';
import { billOfMaterials, bundledLibraries, notices } from './notices.ts';

/** What the package's users install: native code, WebAssembly, and their own copy of the CDK. */
const external = [
  'libsql',
  'esbuild',
  '@firecrawl/anydoc-wasm',
  '@llamaindex/liteparse-wasm',
  'aws-cdk-lib',
  'constructs',
];

async function buildProgram(outdir: string): Promise<Metafile> {
  const entryPoints = { cli: 'lib/cli/main.ts', index: 'lib/index.ts', 'chunks/thread': THREAD_PROGRAM };
  const { metafile } = await build({
    ...bundling(),
    entryPoints,
    external,
    outdir,
    chunkNames: 'chunks/[name]-[hash]',
  });
  chmodSync(join(outdir, 'cli.js'), 0o755);
  return metafile;
}

async function buildPackage(outdir: string): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  const construct = { cdk: 'infra/index.ts' };
  const bundles = [
    await buildProgram(outdir),
    (await build({ ...bundling(), entryPoints: construct, external, outdir, splitting: false })).metafile,
    buildFunctions(join(outdir, 'functions')),
  ];
  const libraries = bundledLibraries(bundles);
  writeFileSync(join(outdir, 'NOTICES.txt'), notices(libraries));
  writeFileSync(join(outdir, 'bundled.cdx.json'), JSON.stringify(billOfMaterials(libraries), null, 2));
  const { jobJsonSchema } = await import('../lib/job/json-schema.ts');
  writeFileSync(join(outdir, 'job.schema.json'), JSON.stringify(jobJsonSchema(), null, 2));
  writeDeclarations(join(outdir, 'types'));
}

const [folder] = process.argv.slice(2);
await (folder ? buildProgram(resolve(folder)) : buildPackage(resolve('dist')));
