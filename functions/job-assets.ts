/** Reads what the construct put beside the trigger's code: see infra/job-assets.ts. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { JobDefinition } from '../lib/job/file.ts';
import type { Job } from '../lib/job/schema.ts';

const assetPath = (...path: string[]): string => join(process.env.LAMBDA_TASK_ROOT ?? '.', ...path);
const readJson = async <T>(name: string): Promise<T> => JSON.parse(await readFile(assetPath(name), 'utf8')) as T;

export const deployedJobs = async (): Promise<JobDefinition[]> =>
  (await readJson<Job[]>('jobs.json')).map((job) => ({ job, folder: assetPath('files', job.name) }));

export const deployedModule = async (name: string): Promise<string> =>
  (await readJson<Record<string, string>>('modules.json'))[name]!;
