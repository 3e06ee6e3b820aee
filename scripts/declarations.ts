import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const COMPILER = join(dirname(createRequire(import.meta.url).resolve('@typescript/native/package.json')), 'bin/tsc');
const RELATIVE_IMPORT = /\b(?:from |import[ (])['"](\.[^'"]+)\.ts['"]/g;

/** Writes the declarations of the entry points, and of just the files that those name. */
export function writeDeclarations(outDir: string): void {
  const project = 'scripts/tsconfig.declarations.json';
  const { files } = JSON.parse(readFileSync(project, 'utf8')) as { files: string[] };
  const all = mkdtempSync(join(tmpdir(), 'gossamer-types-'));
  try {
    execFileSync(process.execPath, [COMPILER, '--project', project, '--outDir', all], { stdio: 'inherit' });
    const named = new Set(files.map((file) => join(dirname(project), file).replace(/\.ts$/, '.d.ts')));
    for (const file of named) {
      cpSync(join(all, file), join(outDir, file));
      for (const [, path] of readFileSync(join(all, file), 'utf8').matchAll(RELATIVE_IMPORT))
        named.add(join(dirname(file), `${path}.d.ts`));
    }
  } finally {
    rmSync(all, { recursive: true, force: true });
  }
}
