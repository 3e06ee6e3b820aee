import { describe, expect, it } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, redirect, startSite, text } from '../support/sites.ts';

/** A webhook that wants every notice. */
async function startListener() {
  const notices = [];
  const site = await startSite({
    '*': async ({ response }) => {
      const body = JSON.parse(Buffer.concat(await response.req.toArray()));
      notices.push(...(body.notices ?? []));
      return 'ok';
    },
  });
  return { notices, sink: { type: 'webhook', url: site.url, when: ['failed', 'layout'] } };
}

describe.each(KINDS)('a run that falls short, on %s', (kind) => {
  const cli = useCli(kind);
  const exported = (name, format) => cli.rows('export', name, '--format', format);

  it('names the line at which a module threw, and the page', async () => {
    const site = await startSite({
      '*': ({ path }) => text(path === '/2' ? '{}' : '{"items":[{"id":1}]}', 'application/json'),
    });
    const { notices, sink } = await startListener();
    const files = scratch({
      'api.ts':
        'type Page = { text: string };\n\nexport default (page: Page) =>\n  JSON.parse(page.text).items.map((item) => item);\n',
      'job.json': {
        seeds: [`${site.url}1`, `${site.url}2`],
        extract: { type: 'module', module: 'api.ts' },
        sinks: [sink],
      },
    });
    const summary = await cli.crawl('api', files('job.json'));
    expect(summary.gaps).toEqual({ valve: 1 });
    expect(summary.warnings).toEqual([expect.stringMatching(/^api.ts failed on \S+\/2: .*'map'.* \(api.ts:4\)$/)]);
    expect(notices).toEqual([{ event: 'failed', text: summary.warnings[0] }]);
    expect(await cli.rows('check', 'api')).toMatchObject([{ url: `${site.url}2`, cause: 'valve' }]);
    expect(await cli.start('extract', '--job', files('job.json'), '--name', 'api')).toMatchObject({ code: 1 });
  });

  it.for([
    ['is a 404', { status: 404 }, 'the server answered 404'],
    ['says "not found"', '<h1>Page not found</h1>', 'does not exist'],
    ['redirects to what is excluded', redirect('/no'), 'scope.exclude'],
    ['redirects to itself', redirect('/'), 'in a circle'],
    ['redirects to nowhere', { status: 302 }, 'not to a web address'],
    ['redirects to a 404', redirect('/gone'), 'to which a seed redirects'],
  ])('fails if its seed %s', async ([title, answer, warning]) => {
    const site = await startSite({ '/': answer });
    const job = scratch({ 'job.json': { seeds: [site.url], scope: { exclude: '*/no' } } })('job.json');
    const { code, stderr } = await cli.startCrawl(title.replace(/\W+/g, '-') + 'x', job);
    expect(stderr).toMatch(new RegExp(`Run 1 of .* failed after[^]*Warning: .*${warning}`));
    expect(code).toBe(1);
  });

  it('warns if its seed is empty', async () => {
    const site = await startSite({ '/': { status: 204 } });
    expect((await cli.crawl('blank', site.url)).warnings).toEqual([expect.stringContaining('its answer is empty')]);
  });

  it.for([
    ['answers 404', { '/': undefined, '*': { status: 404 } }],
    ['redirects to the home page', { '*': { status: 301, headers: { location: '/' } } }],
  ])('warns when every page now %s', async ([title, routes]) => {
    const site = await startSite({ '/': links('/a', '/b', '/c'), '*': ({ path }) => `Page ${path}` });
    const name = title.replaceAll(' ', '-');
    const { notices, sink } = await startListener();
    const job = scratch({ 'job.json': { seeds: [site.url], sinks: [sink] } })('job.json');
    await cli.crawl(name, job);
    Object.assign(site.routes, routes);
    expect((await cli.crawl(name, job)).warnings).toContainEqual(expect.stringContaining('are now "not found"'));
    expect(notices).toMatchObject([{ event: 'failed' }]);
  });

  it('keeps the values of a field whose class was renamed, and reports the other fields', async () => {
    const card = (id, place, price) =>
      `<li><b class=id>${id}</b> <i class=${place}>Town ${id}</i> <u class=price>${price}</u></li>`;
    const board = (place, price) => card('a', place, price) + card('b', place, 20);
    const site = await startSite({ '/': board('place', 10) });
    const { notices, sink } = await startListener();
    const fields = { id: '.id', place: '.place', price: { selector: '.price', as: 'price' } };
    const job = scratch({
      'job.json': { seeds: [site.url], extract: { type: 'selectors', each: 'li', fields }, sinks: [sink] },
    })('job.json');
    await cli.crawl('renamed', job);
    site.routes['/'] = board('town', 9);
    expect((await cli.crawl('renamed', job)).gaps).toEqual({ layout: 1 });
    expect((await exported('renamed', 'changes')).map(({ fields }) => fields)).toEqual([
      { price: { from: 10, to: 9 } },
    ]);
    expect(notices).toMatchObject([{ event: 'layout', text: expect.stringContaining('no longer give place') }]);
    expect((await cli.crawl('renamed', job)).gaps).toEqual({ layout: 1 });
    expect((await exported('renamed', 'records')).map(({ place }) => place)).toEqual(['Town a', 'Town b']);
  });

  it('lists "not found" with status 200, and a redirect to a 404 elsewhere, as broken links in every run', async () => {
    const partner = await startSite({}, '127.0.0.2');
    const site = await startSite({
      '/': links('/old', '/go/partner'),
      '/old': ({ headers }) =>
        headers['if-none-match']
          ? { status: 304 }
          : { headers: { etag: '"a"' }, body: '<title>Shop</title><h1>Page not found</h1>' },
      '/go/partner': redirect(`${partner.url}offer`),
    });
    for (const _ of [1, 2]) {
      await cli.crawl('links', site.url, '--check-links');
      const { stdout } = await cli.ok('report', 'links', '--html');
      const broken = /id="broken"[^]*?<\/section>/.exec(stdout)[0];
      expect(broken).toContain(`${site.url}old`);
      expect(broken).toContain(`${partner.url}offer`);
    }
  });
});
