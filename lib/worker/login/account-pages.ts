import { type Entry, isSeed } from '../../archive/outcome.ts';
import { rootOf } from '../../frontier/admission.ts';
import type { Job } from '../../job/schema.ts';
import { expandSecrets } from '../../job/secrets.ts';
import { headerSecretsOf } from '../../login/credentials.ts';
import { isAccountPage } from '../../scope/accounts.ts';
import { urlMatcher } from '../../scope/scope.ts';
import { siteOfUrl } from '../../scope/url.ts';

/** On a site that the job visits as a stranger, such a page is like any other. `withSession` are the sites whose cookies sign it in. */
export function accountPageTest(job: Job, withSession: () => string[]): (entry: Entry) => boolean {
  const includes = job.scope.include.map(urlMatcher);
  const logins = [...(job.login ? [job.login.url] : []), ...job.fetch.auth.map(({ origin }) => expandSecrets(origin))];
  const hasSecretHeader = headerSecretsOf(job).length > 0;

  function isSignedIn(entry: Entry): boolean {
    const sites = [...withSession(), ...[...logins, ...(hasSecretHeader ? [rootOf(entry)] : [])].map(siteOfUrl)];
    return sites.includes(siteOfUrl(entry.url));
  }

  const isAskedFor = (entry: Entry): boolean =>
    isSeed(entry) || isAccountPage(rootOf(entry)) || includes.some((matches) => matches(entry.url));
  return (entry) => isAccountPage(entry.url) && isSignedIn(entry) && !isAskedFor(entry);
}
