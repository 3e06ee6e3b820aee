/** What the turns of one session share. */
import { hash } from 'node:crypto';
import type { Commit } from '../../archive/commits.ts';
import type { Outcome } from '../../archive/outcome.ts';
import { createRecall, type Recall } from '../../archive/recall.ts';
import type { Backend } from '../../backends/ports.ts';
import type { ClientOptions } from '../../fetch/client.ts';
import type { Client } from '../../fetch/exchange.ts';
import { isSignedIn, usesBrowser } from '../../job/needs.ts';
import type { Job } from '../../job/schema.ts';
import { createPipeline, type Pipeline } from '../../pipeline/index.ts';
import { hostKey } from '../../scope/url.ts';
import { modulesOf } from '../../seeds/modules.ts';
import { loadRoots, readSettings } from '../../seeds/settings.ts';
import { type Admission, createAdmission } from '../../frontier/admission.ts';
import { type PageBudget, createPageBudget } from '../budget/page-budget.ts';
import type { Membership } from '../login/member.ts';
import type { PageRenderer } from '../render/render.ts';
import { type Committer, createCommitter } from './committer.ts';
import { type Jars, openJars } from '../host/jars.ts';
import type { HostQueue } from '../../frontier/queue.ts';
import { createSeen, type Seen } from '../../frontier/seen.ts';
import type { WorkerSession } from '../../run/session.ts';
import { jobDuring } from '../../run/limits.ts';
import { damagedFiles } from '../../archive/damage.ts';

/** What the process that runs a fetcher hands in. */
export interface FetcherContext {
  /** When the process will be ended. */
  deadline: number;
  /** The most hosts that it can fetch at once. */
  capacity: number;
  createClient(options: ClientOptions): Client;
  /** Whether memory is running out. */
  isStrained?(): boolean;
  /** Asks every session to commit and close. */
  signal?: AbortSignal;
  /** Hears of each outcome as it happens. One that a crash undoes is heard of again. */
  onOutcome?(outcome: Outcome): void;
  onCommit?(commit: Commit): void;
}

export interface Fetcher {
  backend: Backend;
  context: FetcherContext;
  session: WorkerSession;
  job: Job;
  /** Names the settings that decide which links and records a page gives. */
  extractionHash: string;
  admission: Admission;
  pageBudget: PageBudget;
  client: Client;
  committer: Committer;
  jars: Jars;
  pipeline: Pipeline;
  /** Present if the job uses a browser. */
  renderer?: PageRenderer;
  /** Present if the job has a login or a cookie file. */
  member?: Membership;
  recall: Recall;
  /** The segments with a file that is known to be damaged. */
  damagedSegments(): Promise<Set<string>>;
  seen: Seen;
  /** The queues of the turns in progress, by host. */
  queues: Map<string, HostQueue>;
  /** Hosts of URLs that an operator added, which are trusted as the seeds' are. */
  added: Set<string>;
}

export async function openFetcher(backend: Backend, session: WorkerSession, context: FetcherContext): Promise<Fetcher> {
  const { job: id } = session.ref;
  const settings = await readSettings(backend, id);
  const job = jobDuring(session.run, settings.job);
  const roots = await loadRoots(backend.blobs, id, settings);
  const added = new Set(job.login ? [hostKey(new URL(job.login.url))] : []);
  const isTrusted = (host: string): boolean =>
    backend.capabilities.trustsSeeds && (roots('host', host) || added.has(host));
  const client = context.createClient({
    job,
    contact: job.contact,
    allowsPrivate: (url) => job.scope.allowPrivate || isTrusted(hostKey(url)),
    isSeedOrigin: (origin) => roots('origin', origin),
  });
  const modules = modulesOf(backend.blobs, id, settings);
  // A proxy's password may be echoed like any other.
  const isMember = isSignedIn(job) || /[@$]/.test(job.fetch.proxy ?? '');
  const member = isMember
    ? await (await import('../login/member.ts')).openMember(backend, session.ref, job)
    : undefined;
  const jars = openJars(backend.store, id, member?.redactor.addCookies);
  const extractionHash = JSON.stringify([
    job.extract,
    job.filters,
    job.valves,
    job.scope.embeds,
    settings.modules,
    ...(usesBrowser(job) ? [job.render] : []),
    ...((job.scope.nofollow ?? 'page') === 'page' ? [] : [job.scope.nofollow]),
  ]);
  let damaged: Promise<Set<string>> | undefined;
  return {
    backend,
    context,
    session,
    job,
    extractionHash: hash('sha1', extractionHash, 'base64url').slice(0, 8),
    admission: createAdmission(job, roots, backend.clock.now()),
    pageBudget: createPageBudget(backend, session, job.limits.pages),
    client,
    committer: createCommitter(backend, session, job),
    jars,
    pipeline: await createPipeline(job, { modules }),
    renderer: usesBrowser(job) ? (await import('../render/render.ts')).openPageRenderer(job, modules) : undefined,
    member,
    recall: createRecall(backend, id),
    damagedSegments: () =>
      (damaged ??= damagedFiles(backend.blobs, id).then((files) => new Set(files.map(({ segment }) => segment)))),
    seen: createSeen((backend.clock.random() * 2 ** 32) | 0),
    queues: new Map(),
    added,
  };
}
