/** Web Bot Auth: HTTP message signatures (RFC 9421) by which a site can tell whose crawler is asking. */
import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  hash,
  type KeyObject,
  randomBytes,
  sign,
} from 'node:crypto';
import { GossamerError } from '../errors.ts';
import type { Job } from '../job/schema.ts';
import { expandSecrets } from '../job/secrets.ts';

export type SignSettings = NonNullable<Job['fetch']['sign']>;
type Headers = Record<string, string>;

/** In seconds since 1970. */
export interface Validity {
  created: number;
  expires: number;
}

export const DIRECTORY_FILE = 'http-message-signatures-directory';
const REQUEST_SECONDS = 60;

/** Takes PEM, also on one line or without its frame, and JWK. No message may quote the text. */
export function parseKey(text: string, name: string): KeyObject {
  let key: KeyObject | undefined;
  try {
    const der = Buffer.from(text.replace(/-----[A-Z ]+-----|\\[nr]/g, ''), 'base64');
    key = text.trim().startsWith('{')
      ? createPrivateKey({ key: JSON.parse(text), format: 'jwk' })
      : createPrivateKey({ key: der, format: 'der', type: 'pkcs8' });
  } catch {
    // Said below.
  }
  if (key?.asymmetricKeyType === 'ed25519') return key;
  throw new GossamerError(
    'BAD_JOB',
    `${name} must hold a private Ed25519 key, as PEM or JWK and without a passphrase. "gossamer keygen" makes one.`,
  );
}

export const newKey = (): string =>
  generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();

/** The key's id is its thumbprint (RFC 7638). */
function publicOf(key: KeyObject): { kid: string; x: string } {
  const x = createPublicKey(key).export({ format: 'jwk' }).x!;
  return { kid: hash('sha256', JSON.stringify({ crv: 'Ed25519', kty: 'OKP', x }), 'base64url'), x };
}

function signed(
  key: KeyObject,
  label: string,
  components: Headers,
  parameters: Record<string, string | number>,
): Headers {
  const written = Object.entries(parameters).map(([name, value]) => `;${name}=${JSON.stringify(value)}`);
  const input = `(${Object.keys(components).join(' ')})${written.join('')}`;
  const base = Object.entries({ ...components, '"@signature-params"': input }).map(
    ([name, value]) => `${name}: ${value}`,
  );
  const signature = sign(null, Buffer.from(base.join('\n')), key).toString('base64');
  return { 'Signature-Input': `${label}=${input}`, Signature: `${label}=:${signature}:` };
}

function fromNow(): Validity & { nonce: string } {
  const created = Math.floor(Date.now() / 1000);
  return { created, expires: created + REQUEST_SECONDS, nonce: randomBytes(64).toString('base64') };
}

/** Returns a function that gives the three headers of a request. A signature holds for the URL's host and port alone. */
export function createSigner({ key: written, directory, form }: SignSettings, label = 'sig1') {
  const key = parseKey(expandSecrets(written), 'fetch.sign.key');
  const keyid = publicOf(key).kid;
  const agent = JSON.stringify(new URL(directory).origin);
  const [header, component] =
    form === 'dictionary' ? [`${label}=${agent}`, `"signature-agent";key="${label}"`] : [agent, '"signature-agent"'];
  return (url: URL, { created, expires, nonce } = fromNow()): Headers => ({
    'Signature-Agent': header,
    ...signed(
      key,
      label,
      { '"@authority"': url.host, [component]: agent },
      { created, keyid, alg: 'ed25519', expires, nonce, tag: 'web-bot-auth' },
    ),
  });
}

export interface KeyDirectory {
  /** Where it must be served. */
  url: string;
  /** To be served with it. They prove that whoever serves it has the private key. */
  headers: Headers;
  body: string;
}

export function directoryOf(key: KeyObject, site: string, { created, expires }: Validity): KeyDirectory {
  const url = new URL(`/.well-known/${DIRECTORY_FILE}`, site);
  const { kid, x } = publicOf(key);
  const body = JSON.stringify({ keys: [{ kty: 'OKP', crv: 'Ed25519', kid, x, use: 'sig' }] });
  const digest = `sha-256=:${hash('sha256', body, 'base64')}:`;
  const components = { '"@authority";req': url.host, '"content-digest"': digest };
  const proof = signed(key, 'binding', components, { created, expires, keyid: kid, tag: DIRECTORY_FILE });
  return {
    url: url.href,
    headers: { 'Content-Type': `application/${DIRECTORY_FILE}+json`, 'Content-Digest': digest, ...proof },
    body,
  };
}
