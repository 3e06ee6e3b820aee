/** Builds the package into dist/. Given a folder, it builds only the command line and the library, there. */
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build, type Metafile, type Plugin } from 'esbuild';
import { buildApi, buildFunctions, bundling, THREAD_PROGRAM } from '../infra/build.ts';
import { writeDeclarations } from './declarations.ts';
import { billOfMaterials, bundledLibraries, notices } from './notices.ts';

/** A plain crawl or a scrape loads these at its start, which as separate files they would nearly double. */
const BUNDLED = new Set(
  `@exodus/bytes cheerio commander croner css-what csv-parse domhandler encoding-sniffer entities es-module-lexer htmlparser2
  ipaddr.js isbinaryfile json-p3 lru-cache mdast-util-gfm-footnote mdast-util-gfm-strikethrough mdast-util-gfm-table
  mdast-util-to-markdown p-limit re2js tldts tough-cookie yaml zod`.split(/\s+/),
);

/** Leaves the other libraries to the user's `node_modules`, where updates and overrides reach them. */
const installed: Plugin = {
  name: 'installed',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^[^./]/ }, ({ path, importer }) => {
      const [name] = /^(?:@[^/]+\/)?[^/]+/.exec(path)!;
      return BUNDLED.has(name) || /[\\/]node_modules[\\/]/.test(importer) ? undefined : { path, external: true };
    }),
};

async function buildProgram(outdir: string): Promise<Metafile> {
  const entryPoints = { cli: 'lib/cli/main.ts', index: 'lib/index.ts', 'chunks/thread': THREAD_PROGRAM };
  const { metafile } = await build({
    ...bundling(),
    entryPoints,
    plugins: [installed],
    outdir,
    chunkNames: 'chunks/[name]-[hash]',
  });
  chmodSync(join(outdir, 'cli.js'), 0o755);
  return metafile;
}

async function buildPackage(outdir: string): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  const construct = { cdk: 'infra/index.ts' };
  await build({ ...bundling(), entryPoints: construct, packages: 'external', outdir, splitting: false });
  const bundles = [
    await buildProgram(outdir),
    buildFunctions(join(outdir, 'functions')),
    buildApi(join(outdir, 'api')),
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
