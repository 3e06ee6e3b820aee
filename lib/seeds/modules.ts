/** A job's own valves, extractors and sinks, as stored with it. */
import { createHash } from 'node:crypto';
import { jobFolder } from '../backends/layout.ts';
import type { Blobs } from '../backends/ports.ts';
import { codeOf, GossamerError } from '../errors.ts';
import { type ModuleLoader, partsOfModule } from '../pipeline/plugins/modules.ts';
import type { Settings } from './settings.ts';

const nameOf = (text: string): string => `modules/${createHash('sha1').update(text).digest('hex')}.cjs`;

/** Earlier releases named a module by its code and its source map together. */
function isSound(name: string, source: string): boolean {
  try {
    return name === nameOf(partsOfModule(source).code) || name === nameOf(source);
  } catch {
    return false;
  }
}

/** Stores a job's bundled modules under the names of their code, and returns those names. */
export async function putModules(
  blobs: Blobs,
  job: string,
  sources: Record<string, string>,
): Promise<Settings['modules']> {
  const modules: Settings['modules'] = {};
  for (const [path, source] of Object.entries(sources)) {
    modules[path] = nameOf(partsOfModule(source).code);
    await blobs.put(jobFolder(job) + modules[path], [Buffer.from(source)]);
  }
  return modules;
}

export const modulesOf =
  (blobs: Blobs, job: string, settings: Settings): ModuleLoader =>
  async (path) => {
    const name = settings.modules[path]!;
    const source = await blobs
      .get(jobFolder(job) + name)
      .then(String, (error: unknown) => (codeOf(error) === 'NOT_FOUND' ? '' : Promise.reject(error)));
    if (isSound(name, source)) return source;
    throw new GossamerError(
      'BAD_JOB',
      `${blobs.locate(jobFolder(job) + name)}, the stored copy of ${path}, is damaged. Crawl with the job's file, or deploy it, to store it again.`,
    );
  };
