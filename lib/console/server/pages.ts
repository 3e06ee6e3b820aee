/** Finds the page that an address names. */
import { findJob } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import type { Engine } from '../../operations/settings/index.ts';
import { readRunStatus } from '../../report/status/run-status.ts';
import { findRun, isBeingDeleted, latestRun } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import type { Page } from '../html/document.ts';
import type { Pointing } from '../pointing/index.ts';
import { settingsPage } from '../settings/page.ts';
import type { Address, Served } from '../views/context.ts';
import { runPage } from '../views/index.ts';
import { unstartedJobPage } from '../views/jobs.ts';
import { runPath } from '../views/paths.ts';
import type { Access } from './access.ts';

export interface Site extends Engine, Pick<Served, 'catalogs' | 'indexing' | 'closing' | 'slowly'> {
  access: Access;
  pointing: Pointing;
  /** The jobs that pages have shown, by which a deleted job is told from a mistyped name. */
  shownJobs: Set<string>;
}

const LONGEST_QUERY = 500;

interface JobAddress {
  name: string;
  number?: string;
  view?: string;
}

const missing = (message: string): GossamerError => new GossamerError('NOT_FOUND', message);

export async function jobPage(site: Site, address: Address, { name, number, view = '' }: JobAddress): Promise<Page> {
  const { backend, catalogs, access, shownJobs } = site;
  const entry = await findJob(backend, name);
  if (!entry)
    throw missing(
      shownJobs.has(name)
        ? `The job ${name} has been deleted.`
        : `There is no job named ${name}. It may have been deleted.`,
    );
  shownJobs.add(name);
  if (view === 'settings') return settingsPage(site, entry, address.parameters.as === 'yaml');
  const latest = await latestRun(backend, entry.id);
  if (!latest) return unstartedJobPage(entry);
  const run = number ? await findRun(backend, { job: entry.id, run: Number(number) }) : latest;
  if (!run || isBeingDeleted(run))
    throw missing(
      Number(number) > latest.run ? `${name} has no run ${number}.` : `Run ${number} of ${name} has been deleted.`,
    );

  const { job } = await readSettings(backend, entry.id);
  const base = runPath(name, number ? run.run : undefined);
  const served = { ...site, ...address, base, view, latestRun: latest.run, grant: access.grantFor(name) };
  const query = address.parameters.q?.trim().slice(0, LONGEST_QUERY) ?? '';
  const status = await readRunStatus(backend, run);
  return catalogs.reading(run, async () =>
    runPage({ backend, run, job, query, served, status, ...(await catalogs.of(run, job)) }),
  );
}
