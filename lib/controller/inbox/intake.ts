/**
 * Takes one file out of the inbox. Its seeds and its receipt are stored in one write, and the receipt stays until the
 * file has left. So an import may die at any step, or run twice at once, and counts once.
 */
import type { Backend, BlobInfo } from '../../backends/ports.ts';
import { batches } from '../../collections.ts';
import { GossamerError } from '../../errors.ts';
import { type Arrival, arrivalOf, Departed } from '../../seeds/arrival.ts';
import { readSeedFile } from '../../seeds/file.ts';
import { dropReceipt } from '../../seeds/revise.ts';
import { readSettings } from '../../seeds/settings.ts';
import { importedSeeds, problemText } from '../../seeds/sources.ts';
import { findJob, type JobEntry } from '../jobs/jobs.ts';
import { addSeeds } from '../jobs/seeds.ts';

/** What became of a file. `from` and `to` are where a user finds it. */
export type Import = { from: string; to: string } & (
  | { kind: 'imported'; job: string; added: number; problems: number }
  | { kind: 'rejected'; reason: string }
);

/** The same name on every try, and another for every other file. */
function keptAs(folder: string, { name, info, id }: Arrival): string {
  const time = new Date(info.modified).toISOString().replace(/[-:]|\.\d+/g, '');
  const parents = info.name.split('/').slice(1, -1);
  return [folder, ...parents, `${time}-${id.slice(0, 6)}-${name.slice(-64)}`].join('/');
}

/** Lists a seed file's problems beside its copy, and returns their number. */
async function putProblems({ blobs }: Backend, arrival: Arrival, copy: string): Promise<number> {
  let count = 0;
  async function* lines(): AsyncGenerator<string> {
    for await (const line of readSeedFile(arrival.content())) {
      if ('url' in line) continue;
      count++;
      yield `${problemText({ file: arrival.name, ...line })}\n`;
    }
  }
  async function* content(): AsyncGenerator<Buffer> {
    for await (const batch of batches(lines(), 1000)) yield Buffer.from(batch.join(''));
  }
  await blobs.put(`${copy}.problems.txt`, content());
  return count;
}

async function accept(backend: Backend, arrival: Arrival, entry: JobEntry): Promise<Import> {
  const { blobs } = backend;
  const { job } = await readSettings(backend, entry.id);
  const copy = keptAs('imported', arrival);
  let problems = 0;
  // The list of problems comes before the receipt, after which the file is not read for its seeds again.
  async function* seeds() {
    let isFlawed = false;
    yield* importedSeeds(job, arrival, () => (isFlawed = true));
    if (isFlawed) problems ||= await putProblems(backend, arrival, copy);
  }
  const { added } = await addSeeds(backend, entry.id, seeds, arrival.id);
  await blobs.put(copy, arrival.content());
  return {
    kind: 'imported',
    from: blobs.locate(arrival.info.name),
    to: blobs.locate(copy),
    job: job.name,
    added,
    problems,
  };
}

async function reject({ blobs }: Backend, arrival: Arrival, reason: string): Promise<Import> {
  const copy = keptAs('rejected', arrival);
  await blobs.put(copy, arrival.content());
  await blobs.put(`${copy}.reason.txt`, [Buffer.from(`${reason}\n`)]);
  return { kind: 'rejected', from: blobs.locate(arrival.info.name), to: blobs.locate(copy), reason };
}

async function take(backend: Backend, arrival: Arrival): Promise<Import> {
  const [name] = arrival.info.name.split('/').slice(1, -1);
  const entry = name === undefined ? undefined : await findJob(backend, name);
  const done = entry
    ? await accept(backend, arrival, entry).catch((error: unknown) => {
        if (error instanceof GossamerError && error.code === 'BAD_FILE') return reject(backend, arrival, error.message);
        throw error;
      })
    : await reject(
        backend,
        arrival,
        `${name ? `There is no job named ${name}. ` : ''}Put the file in inbox/JOB/; "gossamer jobs" lists the jobs.`,
      );
  await arrival.remove();
  if (entry) await dropReceipt(backend, entry.id, arrival.id);
  return done;
}

/** Returns nothing for a file that is gone, which has been dealt with, or has changed, which is a new arrival. */
export async function takeFile(backend: Backend, info: BlobInfo): Promise<Import | undefined> {
  try {
    return await take(backend, await arrivalOf(backend.blobs, info));
  } catch (error) {
    if (error instanceof Departed) return undefined;
    throw error;
  }
}
