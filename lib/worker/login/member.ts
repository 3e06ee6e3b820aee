/** Crawling as a member: logs in before the first page, and again when a response shows that the session is over. */
import { keys } from '../../backends/layout.ts';
import { read } from '../../backends/table.ts';
import type { Entry } from '../../archive/outcome.ts';
import type { Recall } from '../../archive/recall.ts';
import type { PageStorage } from '../../browser/load/load.ts';
import type { LoginSettings } from '../../job/login.ts';
import { isSignedIn } from '../../job/needs.ts';
import { expandSecrets, namesSecret } from '../../job/secrets.ts';
import { secretsOf } from '../../login/credentials.ts';
import { type ImportedCookies, importCookies } from '../../login/import-cookies.ts';
import { createRedactor, type Redactor } from '../../login/redact.ts';
import { isFormUrl } from '../../login/signs.ts';
import { type LoginState, readLoginState } from '../../login/state.ts';
import { isLoginUrl } from '../../pipeline/error-pages/login-pages.ts';
import type { UrlState } from '../../frontier/url-state.ts';
import type { OpenHost } from '../host/host.ts';
import { accountPageTest } from './account-pages.ts';
import type { Jars } from '../host/jars.ts';
import type { LoginSession } from './attempt.ts';
import { beginVisit, type Member, type MemberVisit } from './member-visit.ts';
import { openReferencePages } from './reference-pages.ts';
import { openSharedLogin } from './shared-login.ts';
import { teaserTest } from './teasers.ts';

export interface Membership {
  redactor: Redactor;
  /** The login's own page is never crawled: fetching it may end the session. */
  isLoginPage(url: string): boolean;
  /** Whether it is about the account that the job is signed in with, and was not asked for by name. */
  isAccountPage(entry: Entry): boolean;
  /** What a page's storage starts with. */
  storageFor(url: string): PageStorage | undefined;
  begin(host: OpenHost, entry: UrlState): Promise<MemberVisit | 'later'>;
}

const ignore = (): void => {};
const LEARNING_NOTHING = { addCookies: ignore, addStorage: ignore, addExchange: ignore };

const withSecrets = (login: LoginSettings): LoginSettings => ({
  ...login,
  fields: Object.fromEntries(Object.entries(login.fields).map(([name, value]) => [name, expandSecrets(value)])),
});

export async function openMember(own: LoginSession, jars: Jars, recall: Recall): Promise<Membership> {
  const { backend, job } = own;
  const { ref } = own.session;
  const { store } = backend;
  const login = job.login && withSecrets(job.login);
  const { cookies } = job.fetch;
  if (cookies && namesSecret(cookies)) await importCookies(backend, ref.job, expandSecrets(cookies), cookies);
  const imported = cookies ? await read<ImportedCookies>(store, keys.importedCookies(ref.job)) : undefined;
  // What a site gives a stranger is no secret, whatever the proxy's password.
  const redactor = { ...createRedactor(secretsOf(job)), ...(!isSignedIn(job) && LEARNING_NOTHING) };
  const earlier = login && (await readLoginState(store, ref.job, ref.run));

  const redactStorage = (storage: LoginState['storage']): void => {
    for (const items of Object.values(storage ?? {})) redactor.addStorage(items);
  };
  redactStorage(imported?.storage);

  const shared = openSharedLogin(own, jars, login, ({ storage, sessionStorage }) => {
    redactStorage(storage);
    redactStorage(sessionStorage);
  });
  const references = openReferencePages(store, ref.job, login);
  const findTeaser = teaserTest(backend.blobs, ref.job, recall, references, login);
  const member: Member = { ...own, jars, shared, references, findTeaser, importedSites: imported?.sites ?? [] };

  return {
    redactor,
    isLoginPage: (url) => login !== undefined && isLoginUrl(url) && isFormUrl(url, login),
    isAccountPage: accountPageTest(job, () => [
      ...(shared.state().sites ?? earlier?.sites ?? []),
      ...member.importedSites,
    ]),
    storageFor(url) {
      const { origin } = new URL(url);
      const { storage = imported?.storage, sessionStorage } = shared.state();
      const [local, session] = [storage?.[origin], sessionStorage?.[origin]];
      return (local ?? session) && { local, session };
    },
    async begin(host, entry) {
      if (login && shared.state().logins === 0 && !(await shared.renew(host, entry, 0))) return 'later';
      return beginVisit(member, host, entry);
    },
  };
}
