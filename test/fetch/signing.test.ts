import { createPublicKey, generateKeyPairSync, verify } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { createSigner, directoryOf, parseKey } from '../../lib/fetch/signing.ts';
import { parseJob } from '../../lib/job/file.ts';
import { configurationOf } from '../../lib/report/files/configuration.ts';
import { KINDS } from '../support/backends.ts';
import { gossamer, scratch, useCli } from '../support/cli.ts';
import { links, startSite } from '../support/sites.ts';

/** The test key of RFC 9421, appendix B.1.4. The expected values are the test vectors of draft-ietf-webbotauth-httpsig-protocol. */
const DER = 'MC4CAQAwBQYDK2VwBCIEIJ+DYvh6SEqVTm50DFtMDoQikTmiCqirVv9mWG9qfSnF';
const KEY = `-----BEGIN PRIVATE KEY-----\n${DER}\n-----END PRIVATE KEY-----\n`;
const KEY_ID = 'poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U';
const directory = 'https://signature-agent.test';
const created = 1735689600;

describe("the draft's test vectors", () => {
  const url = new URL('https://example.com/foo?param=Value&Pet=dog');

  it('hold for Signature-Agent as a string', () => {
    const nonce = 'e8N7S2MFd/qrd6T2R3tdfAuuANngKI7LFtKYI/vowzk4lAZYadIX6wW25MwG7DCT9RUKAJ0qVkU0mEeLElW1qg==';
    expect(createSigner({ key: KEY, directory }, 'sig2')(url, { created, expires: 1735693200, nonce })).toEqual({
      'Signature-Agent': '"https://signature-agent.test"',
      'Signature-Input': `sig2=("@authority" "signature-agent");created=1735689600;keyid="${KEY_ID}";alg="ed25519";expires=1735693200;nonce="${nonce}";tag="web-bot-auth"`,
      Signature: 'sig2=:jdq0SqOwHdyHr9+r5jw3iYZH6aNGKijYp/EstF4RQTQdi5N5YYKrD+mCT1HA1nZDsi6nJKuHxUi/5Syp3rLWBA==:',
    });
  });

  it('hold for Signature-Agent as a dictionary', () => {
    const nonce = 'n9p433xm+NJ3ph3upfBIGmsuwHw387YV7Q/F+6BSpGCVjYCqQw6rznNA8PVVLySrAWsv0hQtFioQb6E1YsauiA==';
    const sign = createSigner({ key: KEY, directory, form: 'dictionary' }, 'agent2');
    expect(sign(url, { created, expires: 4889289600, nonce })).toMatchObject({
      'Signature-Agent': 'agent2="https://signature-agent.test"',
      Signature: 'agent2=:RdNFx5Bj6au3YgAMQL/RzmUlZE8QZLIaXGRpw985hWnwPfMxT228NMk6ehRS1PSl4e8PhbNZACSanGdhEwYCCg==:',
    });
  });

  it('hold for the directory', () => {
    expect(directoryOf(parseKey(KEY, 'key'), directory, { created, expires: 4889289600 }).headers).toMatchObject({
      'Content-Digest': 'sha-256=:CADMT2aBdV/rqQr/NIru64ERQkCobVvllA4V0fLFDu0=:',
      Signature: 'binding=:l6P8R67tm3kujAxbHWio7ll01qrEZ0dKD/WWlGhNYEmTnFZM8Wt0VQ9zqGfvo7T/UMkBxsigzChM1Gpz7gOVBg==:',
    });
  });
});

it('takes a key as a secret may hold it, and refuses any other without showing it', () => {
  const key = parseKey(KEY, 'key');
  for (const text of [
    DER,
    KEY.replaceAll('\n', '\\n'),
    `\ufeff${KEY.replaceAll('\n', '\r\n')}`,
    JSON.stringify(key.export({ format: 'jwk' })),
  ])
    expect(parseKey(text, 'key').equals(key)).toBe(true);
  const other = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
  for (const text of [other, createPublicKey(key).export({ type: 'spki', format: 'pem' }), '{"d": "secret', ''])
    expect(() => parseKey(text, 'key')).toThrow(/^key must hold a private Ed25519 key[^{]*$/);
});

it('keeps a written key out of reports, and refuses a directory with a path', () => {
  const jobWith = (sign) => parseJob({ seeds: 'https://a.example/', fetch: { sign } }, { name: 'a', folder: '.' }).job;
  expect(configurationOf(jobWith({ key: KEY, directory }))).not.toContain(DER);
  expect(() => jobWith({ key: KEY, directory: `${directory}/keys` })).toThrow(/no path/);
});

describe.each(KINDS)('on %s', (kind) => {
  const cli = useCli(kind);

  it('signs every request with the key that keygen made, and archives no signature', async () => {
    const folder = scratch();
    const keygen = () => gossamer(['keygen', 'https://crawler.example'], { cwd: folder() });
    expect((await keygen()).stdout).toContain('Signature: binding=:');
    const key = readFileSync(folder('bot-key.pem'), 'utf8');
    await keygen();
    expect(readFileSync(folder('bot-key.pem'), 'utf8')).toBe(key);
    if (process.platform !== 'win32') expect(statSync(folder('bot-key.pem')).mode & 0o777).toBe(0o600);

    const site = await startSite({ '/': links('a'), '/a': 'A page' });
    const job = { seeds: site.url, fetch: { sign: { key, directory: 'https://crawler.example/' } } };
    await cli.crawl('signed', scratch({ 'job.json': job })('job.json'));
    const [jwk] = JSON.parse(readFileSync(folder('http-message-signatures-directory'))).keys;
    expect(site.hits.map(({ path }) => path)).toEqual(expect.arrayContaining(['/robots.txt', '/a']));
    for (const { headers } of site.hits) {
      const input = headers['signature-input'].replace('sig1=', '');
      const base = `"@authority": ${headers.host}\n"signature-agent": "https://crawler.example"\n"@signature-params": ${input}`;
      const signature = Buffer.from(headers.signature.split(':')[1], 'base64');
      expect(verify(null, Buffer.from(base), createPublicKey({ key: jwk, format: 'jwk' }), signature)).toBe(true);
      expect(input).toContain(`keyid="${jwk.kid}"`);
    }
    const warc = gunzipSync((await cli.ok('export', 'signed', '--format', 'warc')).bytes).toString();
    expect(warc).toContain('Signature-Agent: "https://crawler.example"');
    expect(warc).not.toContain('sig1=');
  });
});
