/**
 * `npm run simulate -- [COUNT] [FIRST SEED]` plays histories, and `moves …` those of a list.
 * `scale …`, `caps …`, `recrawl …` and `throttled …` run the models of those names.
 * The engine is bundled first, because a real `import()` would take real time while the virtual clock ran on.
 */
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';

const V8_FLAGS = ['--max-old-space-size=16000', '--max-semi-space-size=64', '--expose-gc'];

/** No simulation comes to these modules. In the bundle, their libraries would be loaded at every start. */
const UNUSED = [
  '*/pdf/read.ts',
  '*/office/read.ts',
  '*/opensearch.ts',
  '*/postgres.ts',
  '*/renderer.ts',
  '*/hls.ts',
  '*/dash.ts',
];

const args = process.argv.slice(2);
const entry = ['scale', 'caps', 'recrawl', 'throttled'].includes(args[0]!) ? args.shift() : 'main';
mkdirSync('node_modules/.cache', { recursive: true });
const folder = mkdtempSync('node_modules/.cache/simulation-');
const outfile = join(folder, 'simulation.mjs');
try {
  buildSync({
    entryPoints: [`test/simulation/${entry}.ts`],
    outfile,
    bundle: true,
    packages: 'external',
    external: UNUSED,
    platform: 'node',
    format: 'esm',
  });
  process.exitCode = spawnSync(process.execPath, [...V8_FLAGS, outfile, ...args], { stdio: 'inherit' }).status ?? 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
