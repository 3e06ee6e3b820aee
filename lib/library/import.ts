import type { Where } from '../backends/open.ts';
import { loadJobFile, parseJob } from '../job/file.ts';
import type { ImportOptions as Options, ImportSummary } from '../operations/import.ts';
import type { JobInput } from './job.ts';
import { shareBackend } from './shared-backend.ts';

export interface ImportOptions extends Where, Pick<Options, 'signal' | 'onProgress'> {
  /** The job whose run the files become. It is made if there is none. */
  name: string;
  /** Settings, or a job file's path, to store under that name first. */
  job?: JobInput | string;
}

/** Makes a run of WARC and WACZ files, as `gossamer import` does. */
export async function importArchives(
  files: string | string[],
  { name, job, ...options }: ImportOptions,
): Promise<ImportSummary> {
  const origin = { name, folder: '.', needsSeeds: false };
  const definition = typeof job === 'string' ? loadJobFile(job, origin) : job && parseJob(job, origin);
  const operation = await import('../operations/import.ts');
  return shareBackend(options, { create: true }).use((backend) =>
    operation.importArchives(backend, [files].flat(), name, { ...options, definition }),
  );
}
