import { timedCheckpoints } from '../../controller/tasks/checkpoints.ts';
import { jobNamed } from '../../controller/jobs/jobs.ts';
import { formatSize } from '../../job/units.ts';
import { isoTime } from '../../wording.ts';
import { type Flags, withBackend } from '../command.ts';
import { printTable, say } from '../output.ts';

export const run = (flags: Flags, name: string): Promise<void> =>
  withBackend(flags, async (backend) => {
    const stored = await timedCheckpoints(backend.blobs, (await jobNamed(backend, name)).id);
    const rows = stored.map(({ name, size, modified }) => ({
      at: isoTime(modified),
      bytes: size,
      file: backend.blobs.locate(name),
    }));
    await printTable(flags, rows, ['TAKEN', 'SIZE', 'FILE'], ({ at, bytes, file }) => [at, formatSize(bytes), file]);
    if (rows.length === 0)
      say(`${name} has no timed checkpoints. "checkpoints: { every: 1h }" in its job file takes them.`);
  });
