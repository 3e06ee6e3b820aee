import { openRun } from '../../controller/jobs/jobs.ts';
import { saveJob } from '../../controller/jobs/save.ts';
import { sendTestMessages } from '../../delivery/test-message.ts';
import { GossamerError } from '../../errors.ts';
import { jobFileNamed } from '../../job/file.ts';
import { deliverQueued, discardFormerQueues, testStoredSinks } from '../../operations/deliver.ts';
import { modulesIn } from '../../pipeline/plugins/modules.ts';
import { readSettings } from '../../seeds/settings.ts';
import { type Flags, withBackend } from '../command.ts';
import { counted, printTable, say } from '../output.ts';

type DeliverFlags = Flags & { test?: boolean; discard?: boolean };

const noSinks = (name: string): GossamerError =>
  new GossamerError('USAGE', `${name} has no sinks. Add "sinks" to its job file, or use "gossamer export".`);

/** A job file needs no data folder, and is not stored. */
async function test(flags: Flags, jobOrFile: string): Promise<void> {
  const definition = jobFileNamed(jobOrFile);
  const results = definition
    ? await sendTestMessages(definition.job, modulesIn(definition.folder))
    : await withBackend(flags, (backend) => testStoredSinks(backend, jobOrFile));
  if (results.length === 0) throw noSinks(jobOrFile);
  await printTable(flags, results, ['sink', 'result'], ({ sink, result, error }) => [sink, error ?? result]);
  if (results.some(({ error }) => error !== undefined))
    throw new GossamerError('STORAGE', 'A sink did not take the test message. Mend it and try again.');
}

/** Given a job file, it stores that first, so that a sink which was mended there gets what it missed. */
const deliver = (flags: DeliverFlags, jobOrFile: string): Promise<void> =>
  withBackend(flags, async (backend) => {
    const definition = jobFileNamed(jobOrFile);
    const name = definition?.job.name ?? jobOrFile;
    const run = await openRun(backend, name);
    if (definition) await saveJob(backend, definition);
    if (flags.discard)
      say(`Dropped the queues of ${counted(await discardFormerQueues(backend, run), 'sink')} that had left the job.`);
    else if ((await readSettings(backend, run.job)).job.sinks.length === 0) throw noSinks(name);
    const all = await deliverQueued(backend, run);
    await printTable(flags, all, ['sink', 'records', 'changes', 'result'], ({ sink, records, changes, error }) => [
      sink,
      records,
      changes,
      error ?? 'up to date',
    ]);
    if (all.some(({ error }) => error !== undefined)) {
      throw new GossamerError(
        'STORAGE',
        'A sink is still behind. Nothing is lost: mend it and run this again, with the job file in place of the name if you changed that.',
      );
    }
  });

export const run = (flags: DeliverFlags, jobOrFile: string): Promise<void> =>
  (flags.test ? test : deliver)(flags, jobOrFile);
