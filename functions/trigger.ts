/** Starts a job when its schedule fires, takes seed files from the inbox, and stores the jobs after a deployment. */
import type { S3Event } from 'aws-lambda';
import { type Invocation, lambdaHandler } from '../lib/backends/aws/lambda.ts';
import type { Backend } from '../lib/backends/ports.ts';
import { importNews } from '../lib/controller/inbox/inbox.ts';
import { importInbox, saveJob, triggerJob } from '../lib/controller/index.ts';
import { messageOf } from '../lib/errors.ts';
import { problemText, type SeedProblem } from '../lib/seeds/sources.ts';
import { billRun } from './billing.ts';
import { deployedJobs, deployedModule } from './job-assets.ts';

interface Firing {
  job: string;
  firing: string;
}

type TriggerEvent = Firing | S3Event | Record<never, never>;

/** S3 writes a key as a form does. */
const blobName = (key: string): string => decodeURIComponent(key.replaceAll('+', ' '));

/** Logs are billed by the byte. */
const MOST_LOGGED_PROBLEMS = 100;

async function fire(backend: Backend, { job, firing }: Firing, invocation: Invocation): Promise<void> {
  const definition = (await deployedJobs()).find((deployed) => deployed.job.name === job);
  // A deployment takes a job out of this function before it deletes the job's schedule.
  if (!definition) return;
  const { run, isMissed } = await triggerJob(backend, definition, { ...invocation, firing, modules: deployedModule });
  if (isMissed) invocation.metrics({ MissedFirings: 1 }, { job, firing });
  await billRun(backend, run, invocation.onFault);
}

async function importFile(backend: Backend, name: string): Promise<void> {
  const done = await importInbox(backend, name).catch((cause: unknown) => {
    throw new Error(`Cannot import ${name}: ${messageOf(cause)}`, { cause });
  });
  if (done) console.log(importNews(done));
}

async function storeJobs(backend: Backend): Promise<void> {
  for (const definition of await deployedJobs()) {
    let problems = 0;
    const onProblem = (problem: SeedProblem): void => {
      if (++problems <= MOST_LOGGED_PROBLEMS) console.warn(`${definition.job.name}: ${problemText(problem)}`);
    };
    await saveJob(backend, definition, { modules: deployedModule, onProblem });
  }
}

export const handler = lambdaHandler(async (event: TriggerEvent, backend, invocation) => {
  if ('firing' in event) {
    await fire(backend, event, invocation);
  } else if ('Records' in event) {
    const names = event.Records.map(({ s3 }) => blobName(s3.object.key)).filter((name) => !name.endsWith('/'));
    for (const name of names) await importFile(backend, name);
  } else {
    if (invocation.secretProblems.length > 0) throw new Error(invocation.secretProblems.join(' '));
    await storeJobs(backend);
  }
  // Storing jobs and seeds is part of no run.
  backend.takeUsage();
});
