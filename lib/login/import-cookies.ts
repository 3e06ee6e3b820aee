/** Puts the cookies of `fetch.cookies` into a job's jars. */
import { hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { keys } from '../backends/layout.ts';
import type { Backend } from '../backends/ports.ts';
import { read, updateAll } from '../backends/table.ts';
import { groupBy } from '../collections.ts';
import { GossamerError, messageOf } from '../errors.ts';
import { type SavedCookies, withPinned } from '../fetch/cookies.ts';
import { formatSize } from '../job/units.ts';
import { siteOf, siteOfUrl } from '../scope/url.ts';
import { readSettings, seedsOf } from '../seeds/settings.ts';
import { decodeFile } from '../text-file.ts';
import { someOf } from '../wording.ts';
import { type CookieFile, LARGEST_COOKIE_FILE, parseCookieFile } from './cookie-file.ts';

/** What was last imported. It is a stored format: see docs/formats.md. */
export interface ImportedCookies extends Pick<CookieFile, 'storage'> {
  digest: string;
  sites: string[];
}

/** An item holds 400 KB. */
const LARGEST_ITEM = 200_000;

export function readCookieFile(path: string): string {
  try {
    if (statSync(path).size > LARGEST_COOKIE_FILE)
      throw new Error(`it is larger than ${formatSize(LARGEST_COOKIE_FILE)}`);
    return decodeFile(readFileSync(path));
  } catch (cause) {
    throw new GossamerError('BAD_JOB', `The cookie file ${path} cannot be read: ${messageOf(cause)}`, { cause });
  }
}

/**
 * A browser exports the cookies of every site that its user knows, so only those of the seeds' sites and the login's
 * are taken. The same text is not imported twice, since the site may have renewed its cookies meanwhile.
 */
export async function importCookies(
  { store, blobs, clock }: Backend,
  job: string,
  text: string,
  source: string,
): Promise<void> {
  const settings = await readSettings({ store }, job);
  const digest = hash('sha256', text, 'base64url');
  const before = await read<ImportedCookies>(store, keys.importedCookies(job));
  if (before?.digest === `${digest} ${settings.seeds.digest}`) return;

  const { login } = settings.job;
  const wanted = new Set(login ? [siteOfUrl(login.url)] : []);
  for await (const { url, removed } of seedsOf(blobs, job, settings)) if (!removed) wanted.add(siteOfUrl(url));
  const file = parseCookieFile(text, source, (domain) => wanted.has(siteOf(domain)));
  const bySite = groupBy(
    file.cookies.filter(({ expires = Infinity }) => expires > clock.now()),
    ({ domain }) => siteOf(domain),
  );
  const storage = Object.fromEntries(
    Object.entries(file.storage).filter(([origin]) => URL.canParse(origin) && wanted.has(siteOfUrl(origin))),
  );
  const sites = [...new Set([...bySite.keys(), ...Object.keys(storage).map(siteOfUrl)])];
  if (sites.length === 0) {
    const why = file.cookies.length > 0 ? 'has only expired cookies' : 'has no cookie';
    throw new GossamerError(
      'BAD_JOB',
      `${source} ${why} for ${someOf([...wanted])}. Log in there with a browser, and export them again.`,
    );
  }
  if ([storage, ...bySite.values()].some((item) => JSON.stringify(item).length > LARGEST_ITEM))
    throw new GossamerError('BAD_JOB', `${source} holds more than ${formatSize(LARGEST_ITEM)} for one site.`);

  const isSameText = before?.digest.startsWith(digest) === true;
  const changed = isSameText
    ? sites.filter((site) => !before.sites.includes(site))
    : [...new Set([...sites, ...(before?.sites ?? [])])];
  await updateAll<SavedCookies>(
    store,
    changed.map((site) => keys.cookies(job, site)),
    (old, index) => withPinned(old ?? [], 'file', bySite.get(changed[index]!) ?? [], clock.now()),
  );
  const value: ImportedCookies = { digest: `${digest} ${settings.seeds.digest}`, sites, storage };
  await store.write([{ ...keys.importedCookies(job), value }]);
}
