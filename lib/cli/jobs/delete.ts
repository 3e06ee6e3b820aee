import { createInterface } from 'node:readline/promises';
import { deleteJob, deleteRun } from '../../operations/delete.ts';
import { findJob } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import { readSettings } from '../../seeds/settings.ts';
import { type Flags, withBackend } from '../command.ts';
import { print, say } from '../output.ts';

async function confirm(what: string): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const asked = terminal.question(`Delete ${what}, with its stored pages? This cannot be undone. [y/N] `);
  const answer = await Promise.race([asked.catch(() => ''), closed]).finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new GossamerError('WRONG_STATE', 'Nothing was deleted.');
}

export const run = (flags: Flags & { run?: number; yes?: boolean }, name: string): Promise<void> =>
  withBackend(flags, async (backend) => {
    const what = flags.run === undefined ? name : `run ${flags.run} of ${name}`;
    const entry = await findJob(backend, name);
    if (!flags.yes && process.stdin.isTTY && process.stderr.isTTY && entry) await confirm(what);
    // A job whose settings cannot be read must still be deletable.
    const settings = entry && (await readSettings(backend, entry.id).catch(() => undefined));
    await (flags.run === undefined ? deleteJob(backend, name) : deleteRun(backend, name, flags.run));
    await print(flags, { deleted: name, run: flags.run }, `Deleted ${what}.`);
    if (flags.run === undefined && settings?.job.schedule && settings.job.enabled) {
      const remedy = flags.stack
        ? 'Remove its job file and deploy'
        : 'Take its file out of the folder of "gossamer serve"';
      say(`Its schedule makes ${name} anew when it next fires. ${remedy}, or set "enabled: false" there, to end that.`);
    }
  });
