import { onTestFinished } from 'vitest';
import { collect } from '../../lib/collections.ts';
import { saveJob } from '../../lib/controller/jobs/save.ts';
import { parseJob } from '../../lib/job/file.ts';
import { readSettings, seedsOf } from '../../lib/seeds/settings.ts';
import { openLocalBackend } from '../support/backends.ts';

export const at = (name) => `https://${name}.example/`;

/** A job named `shops` in a data folder of its own. `listed` gives its seeds' URLs. */
export async function storedJob(input, folder = '.') {
  const { backend, close } = await openLocalBackend();
  onTestFinished(close);
  const save = (job = input) => saveJob(backend, parseJob(job, { name: 'shops', folder }));
  const entry = await save();
  const seeds = async () => collect(seedsOf(backend.blobs, entry.id, await readSettings(backend, entry.id)));
  const listed = async () => (await seeds()).filter(({ removed }) => !removed).map(({ url }) => url);
  return { backend, entry, id: entry.id, save, seeds, listed };
}
