import { readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { collect } from '../../lib/collections.ts';
import { startConsole } from '../../lib/console/server/server.ts';
import { rewriteHtml } from '../../lib/console/stored/rewrite.ts';
import { itWithBrowser as it } from '../support/browser.ts';
import { scratch, useCli } from '../support/cli.ts';
import { redirect, startSite, text } from '../support/sites.ts';
import { expectAccessible, expectTexts, jobFile, lookAt, useConsole } from './console.ts';

const cli = useCli('local');
const { open, serve, served } = useConsole(cli);
const picture = (width) =>
  text(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="20"><rect width="99" height="20" fill="teal"/></svg>`,
    'image/svg+xml',
  );

/** `fetch` will not send a Host or a Sec-Fetch header of our choice. */
const statusOf = (url, headers = {}, body = undefined) =>
  new Promise((resolve, reject) =>
    request(url, { method: body === undefined ? 'GET' : 'POST', headers }, (response) =>
      resolve(response.resume().statusCode),
    )
      .on('error', reject)
      .end(body),
  );

async function consoleAt(options) {
  const server = await startConsole(cli.end.backend, { port: 0, token: 'right', ...options });
  onTestFinished(server.close);
  return { url: server.url, origin: new URL(server.url).origin };
}

test('takes a control only from its own page, and only for the run that the page showed', async () => {
  await cli.crawl('guarded', (await startSite({ '/': 'one page' })).url);
  const { url, origin } = await consoleAt();
  const asOwner = (url, headers, body) => statusOf(url, { authorization: 'Bearer right', ...headers }, body);
  const rebound = `rebound.example:${new URL(url).port}`;
  const foreign = [
    {},
    { origin: 'null' },
    { origin: 'https://other.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin, 'sec-fetch-site': 'same-site' },
    { origin: `http://${rebound}`, host: rebound, 'sec-fetch-site': 'same-origin' },
  ];
  for (const action of ['run', 'export'])
    for (const headers of foreign)
      expect(await asOwner(`${url}do/${action}`, headers, 'job=guarded&format=pages')).toBe(403);
  expect(await asOwner(`${url}do/run?job=guarded`)).toBe(404);
  expect(await asOwner(url, { host: rebound })).toBe(403);
  expect(await asOwner(url, { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'image' })).toBe(403);
  expect(await asOwner(`${url}do/seeds`, { origin }, `job=guarded&urls=${'x'.repeat(1_000_000)}`)).toBe(400);
  expect((await cli.status('guarded')).run).toBe(1);

  expect(await asOwner(`${url}do/run`, { origin }, 'job=guarded')).toBe(200);
  expect(await asOwner(`${url}do/stop`, { origin }, 'job=guarded&run=1')).toBe(409);
  expect(await cli.status('guarded')).toMatchObject({ run: 2, exit: null });
});

it('makes a token, keeps it, prints the address with it, and signs out', async () => {
  const first = await serve([scratch()()]);
  const file = join(cli.end.flags[1], 'token');
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual([`${first.token}\n`, 0o600]);
  expect(first.token).toMatch(/^[\da-f]{48}$/);
  expect(await statusOf(first.url)).toBe(401);
  const { page } = await open(first.url, first.token);
  expect(page.url()).toBe(first.url);
  const [{ name, value }] = await page.context().cookies();
  const cookie = `${name}=${value}`;

  first.child.kill('SIGINT');
  await first.ended;
  const second = await serve([scratch()(), '--port', new URL(first.url).port]);
  expect([second.token, await statusOf(first.url, { cookie })]).toEqual([first.token, 200]);
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByLabel('Token').waitFor();
  expect([await page.context().cookies(), await statusOf(first.url, { cookie })]).toEqual([[], 401]);
  expect((await serve([scratch()()], { GOSSAMER_TOKEN: 'chosen' })).token).toBeNull();
});

test('asks everything for the token', async () => {
  const { url, origin } = await consoleAt({ allowsProxy: true });
  for (const path of ['', 'jobs/guarded', '?token=wrong', 'stored/0/guarded/1/page', 'nothing']) {
    expect(await statusOf(url + path)).toBe(401);
    expect(
      await statusOf(url + path, { authorization: 'Bearer wrong', cookie: `gossamer-${new URL(url).port}=right` }),
    ).toBe(401);
  }
  for (const action of ['run', 'export', 'sign-in', 'sign-out'])
    expect(await statusOf(`${url}do/${action}`, { origin }, 'job=guarded')).toBe(401);
  expect(await statusOf(url, { authorization: 'Bearer right', host: 'crawler.example' })).toBe(200);
  const { headers } = await fetch(`${url}/other.example?token=right&q=a`, { redirect: 'manual' });
  expect(headers.get('location')).toBe('/other.example?q=a');
  const cookie = headers.get('set-cookie').split(';')[0];
  expect(await statusOf(url, { cookie })).toBe(200);
  expect(await statusOf(`${url}do/run`, { cookie, origin: 'https://other.example' }, 'job=guarded')).toBe(403);
});

test('guards every kind of answer with its headers, and breaks off a download that fails', async () => {
  const { job } = await cli.crawl('cut', (await startSite({ '/': 'one page' })).url);
  const { url, origin } = await consoleAt();
  const headers = { authorization: 'Bearer right', origin };
  const download = () => fetch(`${url}do/export`, { method: 'POST', headers, body: `job=${job}&format=warc` });
  const answers = [
    await fetch(url),
    await fetch(url, { method: 'PUT', headers }),
    await fetch(`${url}jobs/cut/1/pages/`, { method: 'HEAD', headers }),
    await fetch(`${url}jobs/cut/nothing`, { headers }),
    await fetch(`${url}do/nothing`, { method: 'POST', headers, body: '' }),
    await download(),
  ];
  expect(answers.map(({ status }) => status)).toEqual([401, 405, 200, 404, 404, 200]);
  for (const answer of answers) {
    expect(Object.fromEntries(answer.headers)).toMatchObject({
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    });
    await answer.arrayBuffer();
  }

  const { blobs } = cli.end.backend;
  const names = (await collect(blobs.list('jobs/'))).map(({ name }) => name);
  await blobs.delete(names.filter((name) => /^jobs\/cut-.*\.warc\.gz$/.test(name)));
  await expect(download().then((answer) => answer.arrayBuffer())).rejects.toThrow(/terminated|fetch failed/);
});

test('lets no tag that could open a connection through, however it is hidden from the parser', () => {
  const addresses = { part: () => '/part', frame: () => '/frame', link: () => '/link' };
  const hint = '<link rel=preconnect href=//x.example>';
  for (const html of [
    hint,
    `<svg><style><p>${hint}</style>`,
    `<!--!>${hint}-->`,
    `<title>${hint}</title>`,
    `<iframe srcdoc="${hint}">`,
  ])
    expect(rewriteHtml(html, 'http://a/', addresses)).not.toMatch(/<link|srcdoc/);
});

it('opens a stored page of any run with its own images and styles, and lets it do nothing else', async () => {
  let connections = 0;
  const outside = createServer((socket) => (connections++, socket.destroy()));
  await new Promise((listening) => outside.listen(0, '127.0.0.1', listening));
  onTestFinished(() => outside.close());
  const away = `http://127.0.0.1:${outside.address().port}`;
  const home = (
    word,
  ) => `<!doctype html><meta http-equiv="refresh" content="600;url=${away}/"><link rel="preconnect" href="${away}">
<link rel="stylesheet" href="/main.css"><link rel="stylesheet" href="${away}/a.css"><h1>${word} edition</h1><p id="ran">quiet</p>
<img id="logo" src="/moved.svg" onload="ran.textContent = 'onload'"><img id="lazy" data-src="/logo.svg"><img srcset="${away}/b.png 2x">
<div style="background: image-set('${away}/c.png' 1x); height: 9px"></div><iframe src="${away}/frame"></iframe><a href="/next">Next page</a>
<link rel="stylesheet" href="/late.css" media="print" onload="this.media='all'"><p id="set">set</p><p id="bg" data-bg="/bg.svg">bg</p>
<img id="faded" class="lazyload" data-src="/logo.svg"><svg width="40" height="20"><use href="/sprite.svg#cart"/></svg>
<script>ran.textContent = 'script'; fetch('${away}/d'); top.location = '${away}'</script>`;
  const site = await startSite({
    '/': home('First'),
    '/next': '<h1>The next page</h1>',
    '/main.css': text('@import "css/more.css";', 'text/css'),
    '/css/more.css': text(`h1 { color: rgb(1, 2, 3) } body { background: url(${away}/e.png) }`, 'text/css'),
    '/late.css': text(
      '.lazyload { opacity: 0 } img { opacity: 0 } #set { color: rgb(4, 5, 6); background: image-set("set.svg" 1x) }',
      'text/css',
    ),
    '/sprite.svg': text(
      '<svg xmlns="http://www.w3.org/2000/svg"><symbol id="cart"><rect width="17" height="9"/></symbol></svg>',
      'image/svg+xml',
    ),
    '/set.svg': picture(11),
    '/bg.svg': picture(12),
    '/moved.svg': redirect('/logo.svg'),
    '/logo.svg': picture(30),
  });
  const job = jobFile({
    seeds: [site.url],
    scope: { embeds: true, exclude: [`${away}/*`] },
    politeness: { retries: 0 },
  });
  await cli.crawl('archive', job);
  Object.assign(site.routes, { '/': home('Second'), '/logo.svg': picture(40), '/late.css': { status: 503 } });
  await cli.crawl('archive', job);
  const hits = site.hits.length;

  const { url } = await serve([scratch()(), '--host', '127.0.0.1'], { GOSSAMER_TOKEN: 'right' });
  const stored = (run) => `${url}jobs/archive/${run}/stored?url=${encodeURIComponent(site.url)}`;
  const { page } = await open(stored(1));
  await lookAt(page, 'sign-in');
  await page.getByLabel('Token').fill('right');
  await page.keyboard.press('Enter');
  await page.locator('#frame').waitFor();
  const frame = page.frameLocator('#frame');
  for (const [run, word, width] of [
    [1, 'First', 30],
    [2, 'Second', 40],
  ]) {
    const loaded = [];
    page.on('response', (response) => response.ok() && loaded.push(response.url().split('%2F').at(-1)));
    await page.goto(stored(run));
    await expectTexts(frame.locator('h1, #ran'), [`${word} edition`, 'quiet']);
    const seen = await frame.locator('h1').evaluate((h1) => {
      const { defaultView, images } = h1.ownerDocument;
      return [
        defaultView.origin,
        defaultView.getComputedStyle(h1).color,
        images[0].naturalWidth,
        images[1].naturalWidth,
      ];
    });
    expect(seen).toEqual(['null', 'rgb(1, 2, 3)', width, width]);
    const styleOf = (id) =>
      frame.locator(id).evaluate((element) => ({ ...element.ownerDocument.defaultView.getComputedStyle(element) }));
    expect([(await styleOf('#set')).color, (await styleOf('#faded')).opacity]).toEqual(['rgb(4, 5, 6)', '1']);
    expect(await frame.locator('use').evaluate((use) => use.getBBox().width)).toBe(17);
    await expect.poll(() => loaded).toEqual(expect.arrayContaining(['set.svg', 'bg.svg']));
  }
  await lookAt(page, 'stored');
  await expectAccessible(page);
  const content = new URL(await page.locator('#frame').getAttribute('src'), url).href;
  await frame.getByRole('link', { name: 'Next page' }).click();
  await expectTexts(frame.locator('h1'), ['The next page']);
  await page.getByRole('link', { name: 'Markdown' }).click();
  await expectTexts(page.locator('#stored pre'), [expect.stringContaining('# The next page')]);
  await lookAt(page, 'markdown');

  // Outside the frame, the response's own policy holds it.
  await page.goto(content);
  expect([await page.evaluate('origin'), await page.locator('#ran').textContent()]).toEqual(['null', 'quiet']);
  expect([connections, site.hits.length]).toEqual([0, hits]);
});

it('shows a rendered page with the parts that its browser fetched, and its screenshot', async () => {
  const site = await startSite({
    '/': `<body><script>document.body.innerHTML = '<h1>Drawn by a script</h1><img src="/lo' + 'go.svg">';
document.head.appendChild(document.createElement('style')).sheet.insertRule('h1 { color: rgb(1, 2, 3) }');
document.adoptedStyleSheets = [new CSSStyleSheet()]; document.adoptedStyleSheets[0].replaceSync('h1 { font-size: 41px }')</script>`,
    '/logo.svg': picture(30),
  });
  await cli.crawl('drawn', jobFile({ seeds: [site.url], render: { when: 'always', screenshot: true } }));
  const { page } = await served(`jobs/drawn/stored?url=${encodeURIComponent(site.url)}`);
  await expectTexts(page.frameLocator('#frame').locator('h1'), ['Drawn by a script']);
  expect(
    await page
      .frameLocator('#frame')
      .locator('img')
      .evaluate((image) => image.naturalWidth),
  ).toBe(30);
  const style = await page
    .frameLocator('#frame')
    .locator('h1')
    .evaluate((h1) => ({ ...h1.ownerDocument.defaultView.getComputedStyle(h1) }));
  expect(style).toMatchObject({ color: 'rgb(1, 2, 3)', fontSize: '41px' });
  await page.goto(`${page.url()}&as=screenshot`);
  expect(await page.locator('#stored img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(300);
  await lookAt(page, 'screenshot');
});
