/** A key for `fetch.sign`, and the directory that publishes it. */
import { GossamerError } from '../errors.ts';
import { directoryOf, type KeyDirectory, newKey, parseKey } from '../fetch/signing.ts';
import { directorySite } from '../job/sign.ts';

export interface SigningKey {
  /** The private key, as PEM. */
  key: string;
  directory: KeyDirectory;
  /** When the directory's headers must be made anew. */
  expiresAt: string;
}

const YEAR = 365 * 86_400;

/** `site` will serve the directory. Without `key`, a new one is made. */
export function keygen(site: string, key = newKey()): SigningKey {
  if (!directorySite.safeParse(site).success)
    throw new GossamerError(
      'USAGE',
      'Give the site that will serve the public key, with no path, such as https://crawler.example.',
    );
  const created = Math.floor(Date.now() / 1000);
  const directory = directoryOf(parseKey(key, 'The key file'), site, { created, expires: created + YEAR });
  return { key, directory, expiresAt: new Date((created + YEAR) * 1000).toISOString() };
}
