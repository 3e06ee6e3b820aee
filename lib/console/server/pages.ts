/** Finds the page or the stored content that an address names. */
import { findJob, runOf } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import { readRunStatus } from '../../report/status/run-status.ts';
import { findRun, isBeingDeleted, latestRun } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import type { Page } from '../html/document.ts';
import { type Role, storedContent } from '../stored/content.ts';
import type { Address, Served } from '../views/context.ts';
import { runPage, VIEWS } from '../views/index.ts';
import { jobsPage, unstartedJobPage } from '../views/jobs.ts';
import { runPath } from '../views/paths.ts';
import type { Access } from './access.ts';
import type { Engine } from './controls.ts';
import type { Reply } from './reply.ts';

export interface Site extends Engine, Pick<Served, 'catalogs' | 'search' | 'slowly'> {
  access: Access;
  /** The jobs that pages have shown, by which a deleted job is told from a mistyped name. */
  shownJobs: Set<string>;
}

const RUN_PATH = /^\/jobs\/([\w.-]{1,100})(?:\/([1-9]\d{0,7}))?(?:\/([a-z]+))?\/?$/;
const STORED_PATH = /^\/stored\/(\w+)\/([\w.-]{1,100})\/(\d{1,8})\/(page|part|screenshot)$/;
const LONGEST_QUERY = 500;

const missing = (message: string): GossamerError => new GossamerError('NOT_FOUND', message);

export async function pageAt(site: Site, address: Address): Promise<Page> {
  const { backend, service, catalogs, search, slowly, access, shownJobs } = site;
  if (address.path === '/') return jobsPage(backend, address, service);
  const [, name, number, view = ''] = RUN_PATH.exec(address.path) ?? [];
  if (!name || !VIEWS.has(view)) throw missing('The console has no such page.');
  const entry = await findJob(backend, name);
  if (!entry)
    throw missing(
      shownJobs.has(name)
        ? `The job ${name} has been deleted.`
        : `There is no job named ${name}. It may have been deleted.`,
    );
  shownJobs.add(name);
  const latest = await latestRun(backend, entry.id);
  if (!latest) return unstartedJobPage(entry);
  const run = number ? await findRun(backend, { job: entry.id, run: Number(number) }) : latest;
  if (!run || isBeingDeleted(run))
    throw missing(
      Number(number) > latest.run ? `${name} has no run ${number}.` : `Run ${number} of ${name} has been deleted.`,
    );

  const { job } = await readSettings(backend, entry.id);
  const base = runPath(name, number ? run.run : undefined);
  const served = {
    ...address,
    base,
    view,
    latestRun: latest.run,
    catalogs,
    search,
    slowly,
    grant: access.grantFor(name),
  };
  const query = address.parameters.q?.trim().slice(0, LONGEST_QUERY) ?? '';
  const status = await readRunStatus(backend, run);
  return catalogs.reading(run, async () =>
    runPage({ backend, run, job, query, served, status, ...(await catalogs.of(run, job)) }),
  );
}

/** Returns nothing unless the address is that of stored content and holds its job's secret. */
export async function contentAt(
  { backend, access, catalogs }: Site,
  { path, parameters }: Address,
): Promise<Reply | undefined> {
  const [, grant, name, number, role] = STORED_PATH.exec(path) ?? [];
  if (!grant || !access.isGrant(grant, name!)) return undefined;
  const run = await runOf(backend, name!, Number(number));
  const { job } = await readSettings(backend, run.job);
  return catalogs.reading(run, () =>
    storedContent({ backend, run, job }, catalogs, grant, role as Role, parameters.url ?? ''),
  );
}
