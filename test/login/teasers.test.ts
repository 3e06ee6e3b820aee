import { text as bodyOf } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { itWithBrowser } from '../support/browser.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, redirect, startSite, text } from '../support/sites.ts';

const LOG_IN = '<a href="/login">Your account</a>';

/** What a site shows to members, and what to strangers. */
const MARKS = {
  link: ['<a href="/logout">Leave</a>', ''],
  form: ['<form method=post action="/logout"><button>Leave</button></form>', ''],
  button: ['<button onclick="leave()"><i class=icon></i> Sign out</button>', ''],
  none: ['', LOG_IN],
};

const ARTICLES = ['/1', '/2', '/3', '/4', '/5', '/6'];

/** Every page answers 200. A session ends after `lasts` requests, and `open` are the same for everyone. */
async function startPaywall([forMember, forStranger], { lasts = Infinity, open = {} } = {}) {
  const sessions = [];
  const site = await startSite({
    '/login': '<form method=post action=/session><input name=user><input type=password name=pass></form>',
    '/session': async ({ response }) => {
      const isRight = (await bodyOf(response.req)).endsWith(`pass=${site.password}`);
      return redirect('/', 303, isRight ? { 'set-cookie': `sid=${sessions.push(0) - 1}` } : {});
    },
    '*': ({ path, headers }) => {
      const isMember = sessions[/sid=(\d+)/.exec(headers.cookie)?.[1]]++ < site.lasts;
      const [mark, story] = isMember ? [site.forMember, 'The whole story'] : [forStranger, 'The first line'];
      return `${mark}<h1>${path}</h1><p>${story}</p>${links(...Object.keys(open), ...site.articles)}`;
    },
    ...open,
  });
  return Object.assign(site, {
    lasts,
    forMember,
    sessions,
    articles: ARTICLES,
    password: 'open-sesame',
    login: { url: `${site.url}login`, fields: { user: 'reader', pass: 'open-sesame' } },
    logins: () => site.paths().filter((path) => path === '/session').length,
  });
}

describe.each(KINDS)('a paywall on %s', (kind) => {
  const cli = useCli(kind);
  const marks = kind === 'local' ? Object.keys(MARKS) : ['none'];
  const extract = [{ type: 'selectors', fields: { story: 'p' } }];
  const jobFile = (site, job, files) =>
    scratch({ 'job.json': { seeds: [site.url], extract, ...job }, ...files })('job.json');
  const withCookies = (site) =>
    jobFile(
      site,
      { fetch: { cookies: 'c.txt' }, scope: { exclude: ['*/login'] } },
      { 'c.txt': `127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t${site.sessions.push(0) - 1}` },
    );
  const stories = async (name) => (await cli.rows('export', name, '--format', 'records')).map(({ story }) => story);
  const whole = Array(7).fill('The whole story');

  it.for(marks)('logs in again in each run, where the mark of a member is: %s', async (mark) => {
    const site = await startPaywall(MARKS[mark], { lasts: 5 });
    const job = jobFile(site, { login: site.login });
    for (const run of [1, 2]) {
      expect((await cli.crawl(`login-${mark}`, job)).counts).toMatchObject({ succeeded: 7, failed: 0 });
      expect(await stories(`login-${mark}`)).toEqual(whole);
      expect(site.logins()).toBe(2 * run);
    }
  });

  it.for(marks)('keeps the last good pages once the cookies have expired, where the mark is: %s', async (mark) => {
    const site = await startPaywall(MARKS[mark]);
    const [name, job] = [`cookies-${mark}`, withCookies(site)];
    await cli.crawl(name, job);
    Object.assign(site, { lasts: site.sessions[0] + 3, articles: [...ARTICLES, '/new'] });
    expect(await cli.crawl(name, job)).toMatchObject({ counts: { succeeded: 3 }, gaps: { login: 5 } });
    expect(await stories(name)).toEqual(whole);
    expect(await cli.rows('export', name, '--format', 'changes')).toEqual([]);
    const gaps = await cli.rows('check', name);
    expect(gaps.find(({ url }) => url.endsWith('/new')).reason).toContain('fetch.cookies may have expired');
  });

  if (kind !== 'local') return;

  it.for(['link', 'none'])('spares the account when its password has changed, where the mark is: %s', async (mark) => {
    const site = await startPaywall(MARKS[mark]);
    const [name, job] = [`changed-${mark}`, jobFile(site, { login: site.login })];
    await cli.crawl(name, job);
    site.password = 'another';
    expect((await cli.startCrawl(name, job)).code).toBe(1);
    expect(site.logins()).toBeLessThanOrEqual(1 + 3);
    expect(await stories(name)).toEqual(whole);
  });

  it.for(['form', 'none'])('logs in once though some pages are public, where the mark is: %s', async (mark) => {
    const open = { '/about': 'About us', '/terms': `${LOG_IN} Terms`, '/help': `${LOG_IN} Help` };
    const site = await startPaywall(MARKS[mark], { open });
    const { counts } = await cli.crawl(`public-${mark}`, jobFile(site, { login: site.login }));
    expect([counts.succeeded, counts.failed, site.logins()]).toEqual([10, 0, 1]);
  });

  it.for(['link', 'none'])(
    'keeps a page that turns into a denial with status 200, where the mark is: %s',
    async (mark) => {
      const site = await startPaywall(MARKS[mark]);
      const [name, job] = [`denied-${mark}`, jobFile(site, { login: site.login })];
      await cli.crawl(name, job);
      const denial = `<h1><a href="/">Club</a></h1>${site.forMember}<main><h1>Permission Denied</h1><p>Sorry.</main>`;
      Object.assign(site.routes, { '/2': denial, '/new': denial });
      site.articles = [...ARTICLES, '/new'];
      expect(await cli.crawl(name, job)).toMatchObject({ gaps: { login: 2 }, warnings: [] });
      expect([await stories(name), site.logins()]).toEqual([whole, 2]);
      expect(await cli.rows('export', name, '--format', 'changes')).toEqual([]);
    },
  );

  it('fetches a feed again that it got just after the session had ended', async () => {
    const site = await startPaywall(MARKS.link, { lasts: 8 });
    site.articles = [...ARTICLES, '/feed'];
    site.routes['/feed'] = ({ headers }) => text(headers.cookie === 'sid=0' ? '[]' : '["news"]', 'application/json');
    expect((await cli.crawl('feed', jobFile(site, { login: site.login }))).counts.failed).toBe(0);
    expect([(await cli.ok('get', 'feed', `${site.url}feed`)).stdout, site.logins()]).toEqual(['["news"]', 2]);
  });

  it('notices the end of a session where the first pages are the same for everyone', async () => {
    const open = { '/': links('/about', '/terms', ...ARTICLES), '/about': 'About us', '/terms': 'Terms' };
    const site = await startPaywall(MARKS.none, { lasts: 2, open });
    expect(await cli.crawl('late', withCookies(site))).toMatchObject({ gaps: { login: 4 } });
    expect(await stories('late')).toEqual(whole.slice(0, 2));
  });

  it('logs in again where only teasers offer a login, and the first pages are public', async () => {
    const open = { '/': links('/about', '/terms', ...ARTICLES), '/about': 'About us', '/terms': 'Terms' };
    const site = await startPaywall(MARKS.none, { lasts: 2, open });
    await cli.crawl('public-first', jobFile(site, { login: site.login }));
    expect([await stories('public-first'), site.logins()]).toEqual([whole.slice(1), 3]);
  });

  itWithBrowser('logs in again where a script adds the mark', async () => {
    const mark = `<script>document.write('<but' + 'ton>Log out</button>')</script>`;
    const site = await startPaywall([mark, ''], { lasts: 6 });
    await cli.crawl('scripted', jobFile(site, { login: site.login, render: 'always' }));
    expect(await stories('scripted')).toEqual(whole);
  });

  it('goes on when a site drops its mark for members', async () => {
    const site = await startPaywall([MARKS.link[0], LOG_IN]);
    const job = withCookies(site);
    await cli.crawl('redesign', job);
    site.forMember = '';
    expect((await cli.crawl('redesign', job)).counts).toMatchObject({ succeeded: 7, failed: 0 });
  });

  it("takes a member's 403 for a want of rights, and not for a bot challenge", async () => {
    const site = await startPaywall(MARKS.link, { open: { '/staff': { status: 403, body: 'Staff only' } } });
    const { gaps, warnings } = await cli.crawl('staff', jobFile(site, { login: site.login }));
    expect([gaps, warnings, site.logins()]).toEqual([{ login: 1 }, [], 1]);
    expect((await cli.rows('check', 'staff'))[0].reason).toBe('the account may not read it');
  });
});

describe.each(KINDS)('a wiki with articles about logging in, on %s', (kind) => {
  const cli = useCli(kind);
  const FORM = '/index.php?title=Special:UserLogin';
  const articles = ['/index.php?title=Login', '/index.php?title=Authentication', '/wiki/Login', '/wiki/Authentication'];

  it.for(['links', 'seeds'])('archives them as %s, and leaves out the form', async (way) => {
    const forms = [FORM, `${FORM}&returnto=Login`, '/wiki/Special:UserLogin'];
    const site = await startSite({
      [FORM]: '<form method=post action=/session><input name=user><input type=password name=pass></form>',
      '/session': redirect('/', 303, { 'set-cookie': 'sid=1' }),
      '*': ({ path, headers }) =>
        headers.cookie
          ? `<h1>${/\w*$/.exec(path)}</h1>${links('/logout', ...forms, ...(way === 'links' ? articles : []))}`
          : redirect(FORM),
    });
    const urls = ['/', ...articles].map((path) => site.origin + path);
    const login = { url: site.origin + FORM, fields: { user: 'reader', pass: 'open-sesame' } };
    const job = scratch({ 'job.json': { seeds: way === 'seeds' ? urls : [site.url], login } })('job.json');
    expect((await cli.crawl(way, job)).gaps).toBeUndefined();
    expect((await cli.rows('export', way, '--format', 'pages')).map(({ url }) => url).sort()).toEqual(urls.sort());
    expect(site.paths().filter((path) => path.includes('UserLogin'))).toEqual([FORM]);
  });
});
