import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Code } from 'aws-cdk-lib/aws-lambda';
import { GossamerError } from '../lib/errors.ts';
import { buildFunctions } from './build.ts';
import type { JobAssets } from './job-assets.ts';

export type FunctionName = 'trigger' | 'fetcher' | 'controller';

/** In the installed package the functions lie beside this code. A checkout builds them, unless it names a build. */
const READY_MADE = join(process.env.GOSSAMER_DIST ?? import.meta.dirname, 'functions');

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
export function withCode<T>({ jobs, files, modules }: JobAssets, use: (code: Record<FunctionName, Code>) => T): T {
  const scratch = mkdtempSync(join(tmpdir(), 'gossamer-bundle-'));
  const [engine, trigger] = [join(scratch, 'engine'), join(scratch, 'trigger')];
  try {
    if (existsSync(READY_MADE)) cpSync(READY_MADE, engine, { recursive: true });
    else buildFunctions(engine);
    cpSync(engine, trigger, { recursive: true });
    writeFileSync(join(trigger, 'jobs.json'), JSON.stringify(jobs));
    writeFileSync(join(trigger, 'modules.json'), JSON.stringify(modules));
    for (const [name, path] of Object.entries(files)) cpSync(path, join(trigger, name), { dereference: true });
    if (Object.keys(files).length > 0) checkSeeds(trigger);
    makeReadable(scratch);
    const shared = Code.fromAsset(engine);
    return use({ trigger: Code.fromAsset(trigger), fetcher: shared, controller: shared });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
