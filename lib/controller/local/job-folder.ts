/** The jobs in a folder of job files, as they are added, changed and removed. */
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf } from '../../errors.ts';
import { findJobFiles, isSeedFile, type JobDefinition, loadJobFile } from '../../job/file.ts';

export interface FiledJob {
  definition: JobDefinition;
  /** The job file and its seed files. */
  paths: string[];
  /** Changes when one of them does. */
  version: string;
}

function versionOf(paths: string[]): string {
  const stats = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return stats.map((stat) => `${stat?.ino} ${stat?.size} ${stat?.mtimeMs}`).join();
}

function load(path: string): FiledJob {
  const own = versionOf([path]);
  const definition = loadJobFile(path);
  const { job, folder } = definition;
  const seedFiles = job.seeds
    .filter((seed) => typeof seed === 'string')
    .filter((seed) => isSeedFile(seed, folder))
    .map((seed) => resolve(folder, seed));
  return {
    definition,
    paths: [path, ...seedFiles],
    version: [own, ...seedFiles.map((file) => versionOf([file]))].join(),
  };
}

/**
 * Returns a function that looks at the folder, and may be told of a file that has just been written whole. A file that
 * has turned bad keeps its last good job.
 */
export function jobFolderReader(
  folder: string,
): (written?: string) => { jobs: Map<string, FiledJob>; faults: string[] } {
  const known = new Map<string, FiledJob>();
  const lastSeen = new Map<string, string>();

  /** A file that has changed since the last look may be half written, so it waits for the next. */
  function isStale(path: string): boolean {
    const filed = known.get(path);
    if (!filed) return true;
    const [before, now] = [lastSeen.get(path), versionOf(filed.paths)];
    lastSeen.set(path, now);
    return now !== filed.version && now === before;
  }

  return (written) => {
    const paths = findJobFiles(folder);
    for (const path of known.keys()) if (!paths.includes(path)) known.delete(path);
    const faults: string[] = [];
    for (const path of paths) {
      try {
        if (path === written || isStale(path)) known.set(path, load(path));
      } catch (error) {
        faults.push(messageOf(error) + (known.has(path) ? '\nThe job goes on as it was.' : ''));
      }
    }
    const jobs = new Map<string, FiledJob>();
    for (const [path, filed] of known) {
      const { name } = filed.definition.job;
      const twin = jobs.get(name)?.paths[0];
      if (twin) faults.push(`${twin} and ${path} are both the job ${name}, so the second is left out. Rename one.`);
      else jobs.set(name, filed);
    }
    return { jobs, faults };
  };
}
