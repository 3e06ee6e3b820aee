import { describe, expect, it } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, redirect, startSite, text } from '../support/sites.ts';

const NOFOLLOW = '<meta name=robots content=nofollow>';

describe.each(KINDS)('what an archive lacks, on %s', (kind) => {
  const cli = useCli(kind);

  it('is listed with its cause and its pages, and counted as the crawl ends', async () => {
    const images = ['ok', 'moved', 'big', 'gone', 'no/x', 'to-gone', 'skip']
      .map((name) => `<img src="/${name}">`)
      .join('');
    const site = await startSite({
      '/robots.txt': text('User-agent: *\nDisallow: /no/'),
      '/': images + links('/two', '/private', '/guarded', '/dead-link', '/item/1/delete'),
      '/two': `${NOFOLLOW}<img src=/big>${links('/', '/hidden', 'http://127.9.9.9/outside')}`,
      '/ok': text('picture', 'image/png'),
      '/moved': redirect('/ok'),
      '/to-gone': redirect('/gone'),
      '/big': text('x'.repeat(5000), 'video/mp4'),
      '/private': redirect('/users/sign_in'),
      '/users/sign_in': '<h1>Sign in</h1><input type=password>',
      '/guarded': { status: 403, headers: { 'cf-mitigated': 'challenge' } },
      '/hidden': 'hidden',
    });
    const job = scratch({
      'job.json': { seeds: [site.url], scope: { embeds: true, exclude: ['*/skip'] }, fetch: { maxSize: 2000 } },
    });
    const { stderr } = await cli.ok('crawl', job('job.json'), '--name', 'gaps', '--delay', 0, '--allow-private');
    expect(stderr).toContain('Missing: 1 URL is too large. Raise "fetch.maxSize".');
    expect(stderr).toMatch(/Missing: 1 URL is not fetched because of nofollow[^]*gossamer check gaps/);
    expect((await cli.status('gaps')).gaps).toEqual({ login: 1, challenge: 1, nofollow: 1, 'too-large': 1 });

    const pathOf = (url) => url.slice(site.origin.length);
    const rows = await cli.rows('check', 'gaps');
    expect(rows.map(({ cause, kind, url, pages }) => [cause, kind, ...[url, ...pages].map(pathOf)].join(' '))).toEqual([
      'login page /private /',
      'challenge page /guarded /',
      'nofollow page /hidden /two',
      'too-large part /big / /two',
      'robots part /no/x /',
      'broken part /gone /',
      'broken part /to-gone /',
      'refused part /skip /',
      'action page /item/1/delete /',
    ]);
    expect((await cli.ok('why', 'gaps', `${site.url}hidden`)).stdout).toContain(`${site.url}two links to it, but`);
    expect((await cli.ok('why', 'gaps', `${site.url}item/1/delete`)).stdout).toContain('deletes (scope.actions: skip)');
    expect(await cli.rows('export', 'gaps', '--format', 'links')).toContainEqual({
      from: `${site.url}two`,
      to: `${site.url}hidden`,
      kind: 'link',
      nofollow: true,
    });
  });

  it('includes the parts that a crawl without embeds never asked for', async () => {
    const site = await startSite({ '/': `${NOFOLLOW}<img data-src=a.png>${links('/b')}`, '/b': 'b' });
    expect(await cli.crawl('plain', site.url, '--nofollow', 'none')).not.toHaveProperty('gaps');
    expect(site.paths()).toEqual(['/', '/b']);
    expect(await cli.rows('check', 'plain')).toMatchObject([
      { url: `${site.url}a.png`, cause: 'embeds-off', mend: 'Add --embeds.' },
    ]);
  });

  it('is not a guessed sitemap that is absent, broken or a page', async () => {
    const answers = [{ status: 404 }, { status: 500 }, '<html>An app', ({ origin }) => text(`${origin}/listed`)];
    const sites = await Promise.all(answers.map((answer) => startSite({ '/sitemap.xml': answer, '*': 'page' })));
    const summary = await cli.crawl('guess', ...sites.map(({ url }) => url));
    expect(summary).toMatchObject({ counts: { discovered: 5, succeeded: 5 }, warnings: [] });
    expect(sites.map((site) => site.paths().length)).toEqual([2, 3, 2, 3]);
    expect([await cli.rows('check', 'guess'), await cli.rows('log', 'guess', 'uri-errors')]).toEqual([[], []]);
    expect((await cli.status('guess')).findings).toEqual([]);
  });

  it('reports no removal of a URL that it now skips as an action', async () => {
    const product = (name) => `<h1>${name}</h1>${links('/?add-to-cart=1')}`;
    const site = await startSite({ '/': product('Shop'), '/?add-to-cart=1': product('Added') });
    const jobWith = (actions) =>
      scratch({
        'job.json': { seeds: [site.url], scope: { actions }, extract: [{ type: 'selectors', fields: { name: 'h1' } }] },
      })('job.json');
    expect((await cli.crawl('acts', jobWith('follow'))).counts.succeeded).toBe(2);
    expect((await cli.crawl('acts', jobWith(undefined))).counts.succeeded).toBe(1);
    expect(await cli.rows('export', 'acts', '--format', 'changes')).toEqual([]);
  });
});
