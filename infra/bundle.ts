import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Code } from 'aws-cdk-lib/aws-lambda';
import { GossamerError } from '../lib/errors.ts';
import { buildApi, buildFunctions } from './build.ts';
import type { JobAssets } from './job-assets.ts';

export type FunctionName = 'trigger' | 'fetcher' | 'controller';

/** In the installed package the functions lie beside this code. A checkout builds them, unless it names a build. */
const READY_MADE = process.env.GOSSAMER_DIST ?? import.meta.dirname;

function copyOrBuild(name: string, build: (folder: string) => unknown, folder: string): void {
  if (existsSync(join(READY_MADE, name))) cpSync(join(READY_MADE, name), folder, { recursive: true });
  else build(folder);
}

/** An archive keeps its files' modes, and Lambda reads them as a stranger: a private log or a strict umask would fail. */
export function makeReadable(folder: string): void {
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }))
    chmodSync(join(entry.parentPath, entry.name), entry.isDirectory() ? 0o755 : 0o644);
}

/** Seed files are read as streams and a construct cannot wait, so another process reads them. */
function checkSeeds(bundle: string): void {
  const options = { env: { LAMBDA_TASK_ROOT: bundle }, encoding: 'utf8' } as const;
  const problems = execFileSync(process.execPath, [join(bundle, 'check-seeds.mjs')], options).trim();
  if (problems) throw new GossamerError('BAD_JOB', problems);
}

/** Hands the functions' code to `use`, which must make its assets before it returns. Only the trigger has the jobs. */
export function withCode<T>(
  { jobs, files, modules }: JobAssets,
  hasApi: boolean,
  use: (code: Record<FunctionName, Code> & { api?: Code }) => T,
): T {
  const scratch = mkdtempSync(join(tmpdir(), 'gossamer-bundle-'));
  const [engine, trigger, api] = [join(scratch, 'engine'), join(scratch, 'trigger'), join(scratch, 'api')];
  try {
    copyOrBuild('functions', buildFunctions, engine);
    if (hasApi) {
      copyOrBuild('api', buildApi, api);
      for (const name of readdirSync(engine)) if (name.endsWith('.wasm')) cpSync(join(engine, name), join(api, name));
    }
    cpSync(engine, trigger, { recursive: true });
    writeFileSync(join(trigger, 'jobs.json'), JSON.stringify(jobs));
    writeFileSync(join(trigger, 'modules.json'), JSON.stringify(modules));
    for (const [name, path] of Object.entries(files)) cpSync(path, join(trigger, name), { dereference: true });
    if (Object.keys(files).length > 0) checkSeeds(trigger);
    makeReadable(scratch);
    const shared = Code.fromAsset(engine);
    return use({
      trigger: Code.fromAsset(trigger),
      fetcher: shared,
      controller: shared,
      api: hasApi ? Code.fromAsset(api) : undefined,
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
