/** What a job's owner does beside its settings: go on past a limit, try its alerts, and delete it. */
import type { JobEntry } from '../../controller/jobs/jobs.ts';
import { startRun } from '../../controller/lifecycle/start.ts';
import type { SinkTest } from '../../delivery/test-message.ts';
import { GossamerError } from '../../errors.ts';
import { badJob } from '../../job/problem.ts';
import { secretNamesIn } from '../../job/request.ts';
import { isJobLocked } from '../../run/job-lock.ts';
import { isLimit, LIMIT_KEYS, limitReached } from '../../run/limits.ts';
import { latestRun, type Run } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import { stopRun } from '../control.ts';
import { deleteJob } from '../delete.ts';
import { testStoredSinks } from '../deliver.ts';
import { setJobFileAside } from './files.ts';
import { hideSecrets, withoutSecrets } from './hiding.ts';
import type { Engine } from './index.ts';

const [LOOK_EVERY, LONGEST_STOP] = [100, 30_000];

/** Continues the run that a limit ended. It never starts another, which would spend all of the limit again. */
export async function goOnPastLimit({ backend, service }: Engine, entry: JobEntry): Promise<Run> {
  const last = await latestRun(backend, entry.id);
  if (last?.state !== 'FINISHED' || !isLimit(last.exit))
    throw new GossamerError('WRONG_STATE', `No limit has ended the latest run of ${entry.name}.`);
  const reached = limitReached((await readSettings(backend, entry.id)).job.limits, last, last.activeMs);
  const message = `Run ${last.run} has used this up. Raise it or leave it empty to go on.`;
  if (reached) throw badJob('The job', [{ path: ['limits', LIMIT_KEYS[reached]], message }]);
  const { run } = await startRun(backend, entry);
  service?.adopt(run);
  return run;
}

/** A server's answer may repeat what it was sent, so the errors are cleared of the job's secrets. */
export async function testAlerts({ backend }: Engine, entry: JobEntry): Promise<SinkTest[]> {
  const { sinks } = (await readSettings(backend, entry.id)).job;
  const secrets = [
    ...hideSecrets(JSON.stringify({ sinks })).secrets.map(({ value }) => value),
    ...secretNamesIn(sinks).flatMap((name) => process.env[name] || []),
  ];
  const tests = await testStoredSinks(backend, entry.name);
  return tests.map((test) => ({ ...test, error: test.error && withoutSecrets(test.error, secrets) }));
}

/** Stops its run first. Its file would bring the job back, so that is renamed. Returns what the file is called now. */
export async function removeJob({ backend, service }: Engine, { id, name }: JobEntry): Promise<string | undefined> {
  const { clock } = backend;
  const last = await latestRun(backend, id);
  if (last && last.state !== 'FINISHED') await stopRun(backend, last, { service });
  const isGoing = async (): Promise<boolean> =>
    (await latestRun(backend, id))?.state !== 'FINISHED' || (service !== undefined && isJobLocked(backend, name));
  for (const until = clock.now() + LONGEST_STOP; last && (await isGoing()); await clock.sleep(LOOK_EVERY)) {
    if (clock.now() > until)
      throw new GossamerError(
        'BUSY',
        `Run ${last.run} of ${name} is still stopping. Delete the job once it has finished.`,
      );
  }
  const path = service?.fileOf(name);
  const aside = path && setJobFileAside(path);
  await service?.look();
  await deleteJob(backend, name);
  return aside;
}
