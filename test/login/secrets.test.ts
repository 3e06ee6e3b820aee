import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { itWithBrowser } from '../support/browser.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, startSite, text } from '../support/sites.ts';

const json = (value) => text(JSON.stringify(value), 'application/json');

describe.each(KINDS)('what a signed-in crawl stores on %s', (kind) => {
  const cli = useCli(kind);
  const crawl = (name, job) => cli.crawl(name, scratch({ 'job.json': job })('job.json'));

  /** The job's WARC files, indexes, logs and reports, unpacked. */
  async function stored(job) {
    const { blobs } = cli.end.backend;
    let all = '';
    for await (const { name } of blobs.list('jobs/')) {
      const bytes = name.startsWith(`jobs/${job}`) ? await blobs.get(name) : '';
      all += (name.endsWith('.gz') && bytes.length > 0 ? gunzipSync(bytes) : bytes).toString();
    }
    return all;
  }

  const echo = ({ headers }) => {
    const sent = headers.authorization ?? headers['x-key'] ?? headers['proxy-authorization'];
    const body = `Echo ${sent} ${['', 'a', 'ab'].map((before) => btoa(`${before}${sent}!`)).join(' ')}`;
    return { body, headers: { 'set-cookie': 'sid=session-0123456789', 'x-echo': sent } };
  };

  it.for([
    [
      'basic',
      ({ origin }) => ({ auth: { origin, username: 'ann', password: 'open sesame' } }),
      btoa('ann:open sesame'),
    ],
    ['header', () => ({ headers: { 'x-key': 'key-of-the-job' } }), 'key-of-the-job'],
    ['proxy', ({ origin }) => ({ proxy: origin.replace('//', '//ann:open-sesame@') }), btoa('ann:open-sesame')],
  ])('has no trace of a %s credential, or of the session', async ([name, fetchOf, secret]) => {
    const site = await startSite({ '*': echo });
    await crawl(name, { seeds: [site.url], fetch: fetchOf(site) });
    const all = await stored(name);
    const echoed = /Echo (?:Basic )?x+ (.*)/
      .exec(all)[1]
      .split(' ')
      .map((word) => Buffer.from(word, 'base64'));
    for (const trace of [secret.slice(1, -3), 'session-0123456789', 'sesame'])
      expect(`${all} ${echoed.join()}`).not.toContain(trace);
  });

  it("skips and names the member's own pages, unless the job is a stranger or asks for them", async () => {
    const own = ['/account/keys', '/wiki/Special:Preferences'];
    const site = await startSite({ '/': links(...own, '/wiki/Preferences'), '*': ({ path }) => `Text of ${path}` });
    await crawl('own', { seeds: [site.url] });
    expect(site.paths()).toEqual(expect.arrayContaining(own));

    site.hits.length = 0;
    const fetch = { headers: { authorization: 'Bearer key-of-the-job' } };
    expect(await crawl('own', { seeds: [site.url], fetch })).toMatchObject({ gaps: { account: 2 } });
    expect(site.paths()).toEqual(['/', '/wiki/Preferences']);
    expect((await cli.rows('check', 'own')).map(({ url, cause }) => `${cause} ${url}`).sort()).toEqual(
      own.map((path) => `account ${site.origin}${path}`),
    );
    const { stdout } = await cli.ok('export', 'own', '--format', 'markdown');
    expect([stdout.includes('Text of /wiki/Preferences'), stdout.includes('Text of /account')]).toEqual([true, false]);

    await crawl('own', { seeds: [site.url], fetch, scope: { include: ['*/account/*'] } });
    expect(site.paths()).toContain('/account/keys');
  });

  if (kind === 'local') {
    itWithBrowser('has no token that a script sends, not even in the answer that handed it out', async () => {
      const [fetched, inline] = ['fetched-0123456789abcdef', 'inline-0123456789abcdef'];
      const app = `<div id=app></div><script>
        fetch('/api/start').then((reply) => reply.json())
          .then(({ value }) => fetch('/api/page' + location.pathname, { headers: { authorization: 'Bearer ' + value, 'x-auth': '${inline}' } }))
          .then((reply) => reply.text()).then((html) => (app.innerHTML = html));</script>`;
      const site = await startSite({
        '/api/start': json({ value: fetched }),
        '*': ({ path, headers }) => {
          if (!path.startsWith('/api/'))
            return headers['if-none-match'] ? { status: 304 } : { body: app, headers: { etag: '"1"' } };
          const isMember = headers.authorization === `Bearer ${fetched}` && headers['x-auth'] === inline;
          return isMember ? `Private ${path.slice(9)} ${links('/a')}` : { status: 401 };
        },
      });
      const job = { seeds: [site.url], render: 'always', fetch: { headers: { cookie: 'sid=session-0123456789' } } };
      for (const run of [1, 2]) {
        expect(await crawl('app', job)).toMatchObject({ run, counts: { succeeded: 2, failed: 0 } });
        expect((await cli.ok('get', 'app', `${site.url}a`)).stdout).toContain('Private /a');
      }
      expect(await cli.rows('export', 'app', '--format', 'changes')).toEqual([]);
      const all = await stored('app');
      expect(all).toContain(`{"value":"${'x'.repeat(fetched.length)}"}`);
      expect(all).not.toContain('0123456789');
    });
  }
});
