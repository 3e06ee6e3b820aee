import { existsSync } from 'node:fs';
import { open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { writeCheckpoint } from '../../checkpoint/write.ts';
import { GossamerError, messageOf } from '../../errors.ts';
import { formatSize } from '../../job/units.ts';
import type { Flags } from '../command.ts';
import { withRun } from '../job-run.ts';
import { print, say } from '../output.ts';
import { partialPathFor } from '../partial-files.ts';
import { hasMetDamage } from '../../archive/damage.ts';

/** The file appears whole or not at all, and only its owner can read it: it holds cookies and passwords. */
async function replaceFile(
  given: string,
  content: AsyncIterable<Buffer>,
  signal: AbortSignal,
  isWhole: () => boolean,
): Promise<number> {
  const path = await realpath(given).catch(() => given);
  if ((await stat(path).catch(() => undefined))?.isFile() === false)
    throw new GossamerError('USAGE', `${given} is a folder or a device. Give --out the name of a file.`);
  const draft = partialPathFor(path);
  try {
    const file = await open(draft, 'wx', 0o600);
    await writeFile(file, content, { signal })
      .then(() => file.sync())
      .finally(() => file.close());
    const older = `${path}.before-damage`;
    if (!isWhole() && existsSync(path) && !existsSync(older)) {
      await rename(path, older);
      say(`The older checkpoint may hold what is damaged now, so it is kept as ${older}.`);
    }
    await rename(draft, path);
    return (await stat(path)).size;
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    if (error instanceof GossamerError) throw error;
    const cause = signal.aborted ? 'it was interrupted' : messageOf(error).replaceAll(draft, given);
    throw new GossamerError('STORAGE', `No checkpoint was written to ${given}: ${cause}.`, { cause: error });
  }
}

export const run = (flags: Flags & { out?: string }, name: string): Promise<void> =>
  withRun(flags, name, async (backend, run) => {
    const { out: file = `${name}.checkpoint` } = flags;
    const interrupt = new AbortController();
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort());
    const bytes = await replaceFile(
      file,
      writeCheckpoint(backend, run, { operator: true }),
      interrupt.signal,
      () => !hasMetDamage(backend.blobs),
    );
    await print(flags, { job: name, run: run.run, file, bytes }, `Wrote ${name} to ${file} (${formatSize(bytes)}).`);
  });
