/** What the turns of one session share. */
import type { Commit } from '../../archive/commits.ts';
import type { Outcome } from '../../archive/outcome.ts';
import { createRecall, type Recall } from '../../archive/recall.ts';
import type { Backend } from '../../backends/ports.ts';
import type { ClientOptions } from '../../fetch/client.ts';
import type { Client } from '../../fetch/exchange.ts';
import { isSignedIn, usesBrowser } from '../../job/needs.ts';
import { requestSecretsOf } from '../../job/request.ts';
import { createPipeline, type Pipeline } from '../../pipeline/index.ts';
import { hostKey } from '../../scope/url.ts';
import { modulesOf } from '../../seeds/modules.ts';
import { loadRoots, readSettings } from '../../seeds/settings.ts';
import { createAdmission } from '../../frontier/admission.ts';
import { type PageBudget, createPageBudget } from '../budget/page-budget.ts';
import type { Membership } from '../login/member.ts';
import type { PageRenderer } from '../render/render.ts';
import { createCommitter } from './committer.ts';
import { type Jars, openJars } from '../host/jars.ts';
import type { Scheduler } from '../visit/discovery.ts';
import { extractionHashOf } from '../visit/revisit.ts';
import { createSeen } from '../../frontier/seen.ts';
import type { WorkerSession } from '../../run/session.ts';
import { jobDuring } from '../../run/limits.ts';
import { damagedFiles } from '../../archive/damage.ts';

/** What the process that runs a fetcher hands in. */
export interface FetcherContext {
  /** When the process will be ended. */
  deadline: number;
  /** The most hosts that it can fetch at once. */
  capacity: number;
  /** How much it gathers for one commit, if not the usual. */
  draftBytes?: number;
  createClient(options: ClientOptions): Client;
  /** Whether memory is running out. */
  isStrained?(): boolean;
  /** Present in a light fetcher: the CPU time that its process has used. */
  cpuMs?(): number;
  /** Asks every session to commit and close. */
  signal?: AbortSignal;
  /** Hears of each outcome as it happens. One that a crash undoes is heard of again. */
  onOutcome?(outcome: Outcome): void;
  onCommit?(commit: Commit): void;
}

export interface Fetcher extends Scheduler {
  backend: Backend;
  context: FetcherContext;
  session: WorkerSession;
  extractionHash: string;
  pageBudget: PageBudget;
  client: Client;
  jars: Jars;
  pipeline: Pipeline;
  /** Present if the job uses a browser. */
  renderer?: PageRenderer;
  /** Present if the job has a login or a cookie file. */
  member?: Membership;
  recall: Recall;
  /** The segments with a file that is known to be damaged. */
  damagedSegments(): Promise<Set<string>>;
  /** Hosts of URLs that an operator added, which are trusted as the seeds' are. */
  added: Set<string>;
}

export async function openFetcher(backend: Backend, session: WorkerSession, context: FetcherContext): Promise<Fetcher> {
  const { job: id } = session.ref;
  const settings = await readSettings(backend, id);
  const job = jobDuring(session.run, settings.job);
  const roots = await loadRoots(backend.blobs, id, settings);
  const added = new Set(job.login ? [hostKey(new URL(job.login.url))] : []);
  const trustsSeeds = backend.capabilities.trustsSeeds && job.scope.trustSeeds !== false;
  const isTrusted = (host: string): boolean => trustsSeeds && (roots('host', host) || added.has(host));
  const client = context.createClient({
    job,
    contact: job.contact,
    allowsPrivate: (url) => job.scope.allowPrivate || isTrusted(hostKey(url)),
    isSeedOrigin: (origin) => roots('origin', origin),
  });
  const modules = modulesOf(backend.blobs, id, settings);
  // A request's secret or a proxy's password may be echoed like any other.
  const isMember = isSignedIn(job) || requestSecretsOf(job).length > 0 || /[@$]/.test(job.fetch.proxy ?? '');
  const recall = createRecall(backend, id);
  const jars = openJars(backend.store, id, (cookies) => member?.redactor.addCookies(cookies));
  const member: Membership | undefined = isMember
    ? await (await import('../login/member.ts')).openMember({ backend, session, job }, jars, recall)
    : undefined;
  const scheduler: Scheduler = {
    job,
    admission: createAdmission(job, roots, backend.clock.now()),
    committer: createCommitter(backend, session, job, context.draftBytes),
    seen: createSeen((backend.clock.random() * 2 ** 32) | 0),
    queues: new Map(),
  };
  const browser = usesBrowser(job) ? await import('../render/in-crawl.ts') : undefined;
  let damaged: Promise<Set<string>> | undefined;
  return {
    ...scheduler,
    backend,
    context,
    session,
    extractionHash: extractionHashOf(settings),
    pageBudget: createPageBudget(backend, session, job.limits.pages),
    client,
    jars,
    pipeline: await createPipeline(job, { modules }),
    renderer: browser?.openCrawlRenderer(backend, session.ref, scheduler, { modules, storageFor: member?.storageFor }),
    member,
    recall,
    damagedSegments: () =>
      (damaged ??= damagedFiles(backend.blobs, id).then((files) => new Set(files.map(({ segment }) => segment)))),
    added,
  };
}
