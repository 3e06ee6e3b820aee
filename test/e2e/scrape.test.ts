import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { scrape } from '../../lib/index.ts';
import { product } from '../pipeline/pages.ts';
import { itWithBrowser } from '../support/browser.ts';
import { gossamer, scratch } from '../support/cli.ts';
import { redirect, startSite, text } from '../support/sites.ts';

const GUIDE =
  '<title>Guide</title><nav><a href="/">Home</a></nav><main><p>Read <a href="on">on</a>. <b>Now</b></p></main>';
const APP =
  '<title>App</title><main></main><script>document.querySelector("main").innerHTML = "<h1>Drawn</h1>"</script>';

it('prints a page as Markdown, through redirects and their cookies, and stores nothing', async () => {
  const site = await startSite({
    '/old': redirect('/stub', 302, { 'set-cookie': 'seen=1' }),
    '/stub': '<meta http-equiv="refresh" content="0; url=/docs/guide">Moved',
    '/docs/guide': ({ headers }) => (headers.cookie === 'seen=1' ? GUIDE : { status: 403 }),
  });
  const cwd = scratch()();
  const result = await gossamer(['scrape', `${site.url}old`, '--exclude', 'b'], { cwd });
  expect(result).toMatchObject({ code: 0, stderr: '', stdout: `# Guide\n\nRead [on](${site.url}docs/on).\n` });
  expect(readdirSync(cwd)).toEqual([]);
});

it("takes a site's own Markdown where nothing else is wanted", async () => {
  const site = await startSite({
    '/': ({ headers }) =>
      headers.accept.startsWith('text/markdown') ? text('# Own\n[On](on)', 'text/markdown') : GUIDE,
  });
  expect((await gossamer(['scrape', site.url])).stdout).toBe(`# Own\n[On](${site.url}on)\n`);
  expect((await gossamer(['scrape', site.url, '--exclude', 'b'])).stdout).toContain('# Guide');
  expect(await scrape(site.url)).toMatchObject({ title: 'Guide' });
});

it('obeys robots.txt and the delay, and goes on past pages that fail', async () => {
  const site = await startSite({
    '/robots.txt': text('User-agent: *\nDisallow: /private'),
    '/door': redirect('/private'),
    '/kettle': `${product()}<a href="/pot">Pot</a>`,
  });
  const job = scratch({ 'job.yaml': { seeds: site.url, politeness: { delay: 200 } } })('job.yaml');
  const urls = ['private', 'door', 'missing', 'kettle'].map((path) => site.url + path);
  const { code, stdout } = await gossamer(['scrape', ...urls, '--json', '--job', job]);
  expect(code).toBe(1);
  expect(stdout.trim().split('\n').map(JSON.parse)).toMatchObject([
    { url: urls[0], error: expect.stringContaining('robots.txt forbids it') },
    { url: urls[1], error: expect.stringContaining(`robots.txt forbids ${urls[0]}`) },
    { url: urls[2], error: expect.stringContaining('answered 404') },
    { url: urls[3], title: 'Kettle', links: [`${site.url}pot`], records: [{ type: 'product', price: 20 }] },
  ]);
  expect(site.paths()).toEqual(['/door', '/missing', '/kettle']);
  expect(Math.min(...site.delays().slice(1))).toBeGreaterThan(190);
});

it('follows no redirect to a private address that the user did not name', async () => {
  const other = await startSite({ '*': GUIDE }, '127.0.0.2');
  const site = await startSite({ '/': redirect(other.url) });
  await expect(scrape(site.url)).rejects.toMatchObject({
    code: 'CRAWL_FAILED',
    message: expect.stringMatching(/private|loopback/),
  });
  expect(other.hits).toEqual([]);
  expect(await scrape(site.url, { allowPrivate: true, links: false })).toMatchObject({
    url: other.url,
    markdown: 'Read on. **Now**',
  });
});

it.for(['<meta http-equiv=refresh content=0;url=/new>', '<META CONTENT="2; URL=/new" HTTP-EQUIV="Refresh">'])(
  'reaches the page that a crawl reaches, through %s',
  async (refresh) => {
    const site = await startSite({
      '/': `${refresh}Redirecting`,
      '/long': refresh + 'Words. '.repeat(50),
      '/new': GUIDE,
    });
    expect(await scrape(site.url)).toMatchObject({ url: `${site.url}new`, title: 'Guide' });
    expect(await scrape(`${site.url}long`)).toMatchObject({ url: `${site.url}long` });
  },
);

it('asks only once for what fails', async () => {
  const [site, closed] = [
    await startSite({ '/': { status: 503 } }),
    await startSite({ '/robots.txt': { status: 500 } }),
  ];
  await expect(scrape(site.url)).rejects.toThrow('answered 503');
  await expect(scrape(closed.url)).rejects.toThrow('robots.txt is unreachable');
  expect([site, closed].map(({ hits }) => hits.map(({ path }) => path))).toEqual([
    ['/robots.txt', '/'],
    ['/robots.txt'],
  ]);
});

it('says that a page needs a browser', async () => {
  const site = await startSite({ '/': APP });
  expect(await scrape(site.url)).toMatchObject({ markdown: '', problem: expect.stringContaining('--render') });
});

itWithBrowser('renders a page when asked to', async () => {
  const site = await startSite({ '/': APP });
  expect(await gossamer(['scrape', '--render', site.url])).toMatchObject({ code: 0, stdout: '# Drawn\n' });
});
