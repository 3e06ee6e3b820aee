import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, stat, utimes } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { collectJobAssets } from '../../infra/job-assets.ts';
import { GossamerError } from '../../lib/errors.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const CACHE = join(ROOT, 'node_modules', '.cache', 'gossamer-stack');
const UNUSED_FOR = 3_600_000;

/** What `-c NAME=VALUE` would give the app. */
export type AppContext = Record<string, string | undefined>;

export const DEFAULT_STACK = 'Gossamer';

/** Fills in what an emulated stack has unless it is told otherwise. */
export const contextFor = (context: AppContext = {}, jobs = context.jobs): AppContext => ({
  contact: 'crawler@example.com',
  stack: DEFAULT_STACK,
  ...context,
  jobs: resolve(jobs ?? join(ROOT, 'seeds')),
});

async function fingerprint({ jobs, ...context }: AppContext): Promise<string> {
  const { files, ...assets } = collectJobAssets({ jobs, contact: context.contact });
  const paths = [join(ROOT, 'package-lock.json'), join(ROOT, 'cdk.json'), ...Object.values(files)];
  for (const folder of ['lib', 'functions', 'infra']) {
    const names = await readdir(join(ROOT, folder), { recursive: true });
    paths.push(
      ...names
        .filter((name) => /\.\w+$/.test(name))
        .sort()
        .map((name) => join(ROOT, folder, name)),
    );
  }
  const hash = createHash('sha256').update(JSON.stringify([context, assets, process.env.GOSSAMER_DIST]));
  for (const content of await Promise.all(paths.map((path) => readFile(path)))) hash.update(content);
  return hash.digest('hex').slice(0, 24);
}

async function runApp(context: AppContext, outdir: string): Promise<void> {
  const settings = JSON.parse(await readFile(join(ROOT, 'cdk.json'), 'utf8')) as { app: string; context: object };
  const CDK_CONTEXT_JSON = JSON.stringify({ ...settings.context, ...context });
  // The CDK's own check of the template takes half the time, and the construct's test runs it.
  const env = { ...process.env, CDK_OUTDIR: outdir, CDK_CONTEXT_JSON, CDK_VALIDATION: 'false' };
  await promisify(execFile)(process.execPath, settings.app.split(' ').slice(1), { cwd: ROOT, env }).catch(
    (error: Error & { stderr: string }) => {
      throw new GossamerError('USAGE', error.stderr.trim() || error.message);
    },
  );
}

async function sweep(): Promise<void> {
  for (const name of await readdir(CACHE)) {
    const used = (await stat(join(CACHE, name)).catch(() => undefined))?.mtimeMs ?? Infinity;
    if (Date.now() - used > UNUSED_FOR) await rm(join(CACHE, name), { recursive: true, force: true });
  }
}

/** Puts the app's cloud assembly in a folder. It is synthesised anew only if something that goes into it changed. */
export async function synthesise(context: AppContext, folder: string): Promise<void> {
  const cached = join(CACHE, await fingerprint(context));
  if (!existsSync(cached)) {
    await mkdir(CACHE, { recursive: true });
    await sweep();
    const draft = await mkdtemp(join(CACHE, 'draft-'));
    try {
      await runApp(context, draft);
      // Another process may have finished the same work first.
      await rename(draft, cached).catch((error: unknown) => existsSync(cached) || Promise.reject(error));
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
  await utimes(cached, new Date(), new Date());
  await cp(cached, folder, { recursive: true });
}
