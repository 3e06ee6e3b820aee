import { text as bodyOf } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { itWithBrowser } from '../support/browser.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, startSite, text } from '../support/sites.ts';
import { DENIALS, PASSWORD, startMembersSite } from './members-site.ts';

describe.each(KINDS)('a crawl as a member on %s', (kind) => {
  const cli = useCli(kind);
  const jobFile = (job, files) => scratch({ 'job.json': job, ...files })('job.json');
  const pages = (name) => cli.rows('export', name, '--format', 'pages');

  /** Everything that the job has stored as files, unpacked. */
  async function storedText() {
    const { blobs } = cli.end.backend;
    let all = '';
    for await (const { name } of blobs.list('jobs/')) {
      const bytes = await blobs.get(name);
      all += (name.endsWith('.gz') && bytes.length > 0 ? gunzipSync(bytes) : bytes).toString();
    }
    return all;
  }

  it.for(kind === 'local' ? Object.keys(DENIALS) : ['redirect'])(
    'logs in again after a %s, and stores no secret',
    async (denial) => {
      const site = await startMembersSite({ lasts: 5, deny: DENIALS[denial] });
      const job = jobFile({
        seeds: [site.url],
        login: { ...site.login, loggedIn: denial === 'teaser' ? 'a.me' : undefined },
      });
      const name = `ends-${denial}`;
      expect(await cli.crawl(name, job)).toMatchObject({
        exit: 'FINISHED',
        counts: { succeeded: 8, failed: 1 },
        gaps: { login: 1 },
      });
      expect(site.posts[0]).toEqual({ token: expect.any(String), user: 'reader', pass: PASSWORD, go: '1' });
      expect(site.posts.length).toBeLessThanOrEqual(4);
      expect(site.paths().filter((path) => path.startsWith('/logout'))).toEqual([]);
      expect((await pages(name)).map(({ status }) => status)).toEqual(Array(8).fill(200));
      expect((await cli.ok('get', name, `${site.url}7`)).stdout).toContain('Private /7');
      const gaps = (await cli.rows('check', name)).filter(({ likely }) => likely);
      expect(gaps).toMatchObject([{ url: `${site.url}admin`, cause: 'login' }]);

      await cli.crawl(name, job);
      expect(await cli.rows('export', name, '--format', 'changes')).toEqual([]);
      const stored = await storedText();
      expect(stored).toContain('Private /7');
      for (const secret of [...site.sessions.keys(), 'h&rse', 'h%26rse', '/session', 'Members can'])
        expect(stored).not.toContain(secret);
    },
  );

  it('fails at once with a wrong password, and tries it once', async () => {
    const site = await startMembersSite();
    const other = await startSite({ '/': 'public' }, '127.0.0.2');
    const login = { ...site.login, fields: { user: 'reader', pass: 'not the password' } };
    const { code, stderr } = await cli.startCrawl('wrong', jobFile({ seeds: [site.url, other.url], login }));
    expect([code, site.posts.length]).toEqual([1, 1]);
    expect(stderr).toMatch(/ended in a fault[^]*was refused: the site showed the form again/);
    expect(stderr).not.toContain('not the password');
    expect(await pages('wrong')).toEqual([]);
  });

  it('shares one login among the hosts of a site', async () => {
    const site = await startMembersSite({ lasts: 12 });
    const others = await Promise.all([1, 2].map(() => startSite({ '*': site.page })));
    const job = jobFile({
      seeds: [site, ...others].map(({ url }) => url),
      login: site.login,
      scope: { exclude: ['*/admin', '*/login'] },
    });
    expect((await cli.crawl('hosts', job)).counts).toMatchObject({ succeeded: 24, failed: 0 });
    expect(site.posts.length).toBeLessThanOrEqual(4);
  });

  it('takes a cookie file, and keeps the last good pages when its session is over', async () => {
    const site = await startMembersSite({ pages: 3 });
    const id = site.open();
    const lines = [
      '\ufeff# Netscape HTTP Cookie File',
      `#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t${id}`,
      '.bank.example\tTRUE\t/\tTRUE\t0\ta\tb',
    ];
    const job = jobFile(
      { seeds: [site.url], fetch: { cookies: 'c.txt' }, scope: { exclude: ['*/admin', '*/login'] } },
      { 'c.txt': lines.join('\r\n') },
    );
    expect((await cli.crawl('file', job)).counts).toMatchObject({ succeeded: 3, failed: 0 });
    expect(await storedText()).not.toContain(id);

    site.lasts = 0;
    const { code, stderr } = await cli.startCrawl('file', job);
    expect(code).toBe(1);
    expect(stderr).toContain('fetch.cookies may have expired');
    expect(await cli.rows('export', 'file', '--format', 'changes')).toEqual([]);
  });

  if (kind === 'local') {
    it("names a page that is lost because its link holds the session's key", async () => {
      const site = await startMembersSite({ routes: { '*': { status: 404 } } });
      const id = site.open();
      site.routes['/'] = links(`/calendar?key=${id}`);
      const files = { 'c.txt': `127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t${id}` };
      await cli.crawl('keyed', jobFile({ seeds: [site.url], fetch: { cookies: 'c.txt' } }, files));
      expect(await cli.rows('check', 'keyed')).toMatchObject([
        { url: expect.stringContaining('/calendar'), reason: expect.stringContaining("the session's key") },
      ]);
    });

    it('ends a run whose wrong password only its seed gives away', async () => {
      const site = await startMembersSite({ routes: { '/session': () => 'Thank you.' } });
      const { code, stderr } = await cli.startCrawl('quiet', jobFile({ seeds: [site.url], login: site.login }));
      expect([code, site.paths().filter((path) => path === '/session').length]).toEqual([1, 2]);
      expect(stderr).toContain('still asked for a login');
    });

    it('waits for a login page that is down for a moment', async () => {
      const site = await startMembersSite({ pages: 2 });
      const form = site.routes['/login'];
      site.routes['/login'] = ({ nth }) => (nth === 1 ? { status: 503 } : form());
      expect((await cli.crawl('down', jobFile({ seeds: [site.url], login: site.login }))).counts.succeeded).toBe(2);
    });

    itWithBrowser('logs in to an app that keeps its token in the browser, and again when that runs out', async () => {
      const tokens = new Map();
      const app = `<div id=app></div><script>
        const show = (html) => (app.innerHTML = html);
        async function enter(event) {
          event.preventDefault();
          const reply = await fetch('/api/token', { method: 'POST', body: pass.value });
          localStorage.token = await reply.text();
          load();
        }
        async function load() {
          const reply = await fetch('/api/page?at=' + location.pathname, { headers: { authorization: localStorage.token } });
          show(reply.ok ? await reply.text() : '<form onsubmit="enter(event)"><input id=pass type=password><button>Go</button></form>');
        }
        load();</script>`;
      const site = await startSite({
        '/api/token': async ({ response }) => {
          const token = `t0ken-of-session-number-${tokens.size}`;
          if ((await bodyOf(response.req)) === PASSWORD) tokens.set(token, 3);
          return text(token);
        },
        '*': ({ path, headers: { authorization } }) => {
          if (!path.startsWith('/api/')) return path === '/favicon.ico' ? undefined : app;
          if (!(tokens.get(authorization) > 0)) return { status: 401 };
          tokens.set(authorization, tokens.get(authorization) - 1);
          return `<b class=me>Private ${path.slice(13)}</b>${links('/a', '/b')}`;
        },
      });
      const login = { url: `${site.url}login`, fields: { pass: PASSWORD }, loggedIn: '.me' };
      const { counts } = await cli.crawl('app', jobFile({ seeds: [site.url], login, render: 'always' }));
      expect([counts.succeeded, counts.failed, tokens.size]).toEqual([3, 0, 2]);
      const stored = await storedText();
      expect(stored).toContain('<b class="me">Private /b');
      expect(stored).not.toMatch(/t0ken-of|api\/token HTTP/);
    });
  }
});
