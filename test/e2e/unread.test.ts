import { describe, expect, it } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { useCli } from '../support/cli.ts';
import { links, redirect, startSite } from '../support/sites.ts';

describe.each(KINDS)('what a run leaves unread, on %s', (kind) => {
  const cli = useCli(kind);

  it('warns when most pages that are watched as text give way to a detour', async () => {
    const site = await startSite({ '/': links('/a', '/b', '/c'), '/wait': 'Please wait.', '*': ({ path }) => path });
    expect((await cli.crawl('text', site.url)).warnings).toEqual([]);
    site.routes['*'] = redirect('/wait');
    expect((await cli.crawl('text', site.url)).warnings).toEqual([
      expect.stringMatching(/^Most pages of .* could not be read, because they were refused or redirected/),
    ]);
  });

  it('names the site that a seed has moved to', async () => {
    const other = await startSite({ '*': links('/more') }, '127.0.0.3');
    const site = await startSite({ '/': redirect(other.url, 301) });
    expect((await cli.crawl('moved', site.url)).gaps).toEqual({ 'other-site': 1 });
    expect(await cli.rows('check', 'moved')).toMatchObject([{ url: other.url, cause: 'other-site', likely: true }]);
  });
});
