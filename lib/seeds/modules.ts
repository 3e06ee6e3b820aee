/** A job's own valves, extractors and sinks, as stored with it. */
import { createHash } from 'node:crypto';
import { jobFolder } from '../backends/layout.ts';
import type { Blobs } from '../backends/ports.ts';
import { type ModuleLoader, partsOfModule } from '../pipeline/plugins/modules.ts';
import type { Settings } from './settings.ts';

/** Stores a job's bundled modules under the names of their code, and returns those names. */
export async function putModules(
  blobs: Blobs,
  job: string,
  sources: Record<string, string>,
): Promise<Settings['modules']> {
  const modules: Settings['modules'] = {};
  for (const [path, source] of Object.entries(sources)) {
    modules[path] = `modules/${createHash('sha1').update(partsOfModule(source).code).digest('hex')}.cjs`;
    await blobs.put(jobFolder(job) + modules[path], [Buffer.from(source)]);
  }
  return modules;
}

export const modulesOf =
  (blobs: Blobs, job: string, settings: Settings): ModuleLoader =>
  async (path) =>
    (await blobs.get(jobFolder(job) + settings.modules[path])).toString();
