import { batches } from '../../collections.ts';
import { jobNamed } from '../../controller/jobs/jobs.ts';
import type { Seed } from '../../seeds/seed.ts';
import { readSettings, seedsOf, sourceOf } from '../../seeds/settings.ts';
import { type Flags, withBackend } from '../command.ts';
import { printLine } from '../output.ts';

export const run = (flags: Flags, name: string): Promise<void> =>
  withBackend(flags, async (backend) => {
    const { id } = await jobNamed(backend, name);
    const lineOf = (seed: Seed): string =>
      flags.json ? JSON.stringify({ url: seed.url, source: sourceOf(seed) }) : seed.url;
    for await (const batch of batches(seedsOf(backend.blobs, id, await readSettings(backend, id)), 1000)) {
      const lines = batch.filter(({ removed }) => !removed).map(lineOf);
      if (lines.length > 0) await printLine(lines.join('\n'));
    }
  });
