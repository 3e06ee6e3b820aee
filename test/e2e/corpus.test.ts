import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, it } from 'vitest';
import { collect } from '../../lib/collections.ts';
import { open } from '../../lib/index.ts';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { drawn, pdfOf, PICTURE } from '../support/pdf.ts';
import { links, redirect, startSite, text } from '../support/sites.ts';

const page = (title, body, footer = '') =>
  `<title>${title}</title><main><h1>${title}</h1><p>${body}</p></main><footer>${footer}</footer>`;

describe.each(KINDS)('the corpus on %s', (kind) => {
  const cli = useCli(kind);

  it('follows a site over the runs, and loses no page to a failure', async () => {
    const names = ['same', 'edited', 'footer', 'down', 'gone', 'moved', 'other', 'guide.pdf', 'scan.pdf', 'pack.zip'];
    const site = await startSite({
      ...Object.fromEntries(names.map((name) => [`/${name}`, page(name, `About ${name}.`)])),
      '/': `<nav>${links(...names)}</nav><main>Welcome <a href="/same">in</a>. <i class="clock">12:00</i></main>`,
      '/guide.pdf': text(pdfOf([drawn('Read the gauge.', 700)], { title: 'Guide' }), 'application/pdf'),
      '/scan.pdf': text(pdfOf([PICTURE]), 'application/pdf'),
      '/pack.zip': text('PK\x03\x04', 'application/zip'),
    });
    const files = scratch({
      'job.yaml': {
        seeds: site.url,
        politeness: { retries: 0 },
        extract: { type: 'article', match: site.url, exclude: '.clock' },
      },
    });
    const toFolder = (folder, ...flags) =>
      cli.ok('export', 'docs', '--format', 'markdown', '--out', files(folder), ...flags);
    const listed = (folder) =>
      Object.fromEntries(
        readdirSync(files(folder), { recursive: true })
          .filter((name) => name.endsWith('.md'))
          .map((name) => [basename(name, '.md'), files(`${folder}/${name}`)]),
      );
    const summary = (rows) => rows.map(({ url, removed }) => (removed ? '-' : '+') + basename(url)).sort();

    await cli.crawl('docs', files('job.yaml'));
    const { stderr } = await toFolder('out');
    expect(stderr).toContain(`${site.url}scan.pdf: the PDF is a scan`);
    expect(stderr).toContain(`${site.url}pack.zip: its type is application/zip`);
    expect(stderr).toContain('2 pages gave no text');
    const first = listed('out');
    expect(readFileSync(first['guide.pdf'], 'utf8')).toMatch(/title: "Guide"[^]*Read the gauge/);
    expect(readFileSync(first.index, 'utf8').split('---\n\n')[1]).toBe(`Welcome [in](${site.url}same).\n`);
    const inodes = Object.fromEntries(Object.entries(first).map(([name, path]) => [name, statSync(path).ino]));
    writeFileSync(files('out/notes.md'), 'My own');

    Object.assign(site.routes, {
      '/': site.routes['/'].replace('href="gone"', ''),
      '/edited': page('edited', 'Rewritten.'),
      '/footer': page('footer', 'About footer.', 'A new year'),
      '/down': { status: 500 },
      '/gone': { status: 404 },
      '/moved': redirect('/same', 301),
    });
    await cli.crawl('docs', files('job.yaml'));
    await cli.crawl('docs', files('job.yaml'));

    expect((await toFolder('out')).stderr).toMatch(/Wrote 1 page .* 6 unchanged, 2 removed/);
    const { notes, ...now } = listed('out');
    expect(readFileSync(notes, 'utf8')).toBe('My own');
    expect(Object.keys(first).filter((name) => !now[name])).toEqual(['gone', 'moved']);
    expect(Object.keys(now).filter((name) => statSync(now[name]).ino !== inodes[name])).toEqual(['edited']);

    const since = (run, format) => cli.rows('export', 'docs', '--format', format, '--since', run, '--no-links');
    expect(summary(await since(1, 'markdown'))).toEqual(['+edited', '-gone', '-moved']);
    const results = await open('docs', kind === 'aws' ? { stack: cli.end.stack.stack } : { data: cli.end.folder });
    expect(summary(await collect(results.markdown({ since: 1 })))).toEqual(['+edited', '-gone', '-moved']);
    const folder = scratch({})('out');
    const { written } = await results.markdownFolder(folder);
    expect(written).toBe(Object.keys(now).length);
    expect(await results.markdownFolder(folder)).toEqual({ written: 0, unchanged: written, removed: 0 });
    const chunks = await collect(results.chunks({ links: false }));
    expect(chunks.map(({ text }) => text)).toEqual(expect.arrayContaining(['Welcome in.', '# down\n\nAbout down.']));
    expect(await since(2, 'markdown')).toEqual([]);
    expect((await since(1, 'chunks')).filter(({ removed }) => !removed)).toEqual([
      {
        id: expect.any(String),
        url: `${site.url}edited`,
        title: 'edited',
        headings: ['edited'],
        link: `${site.url}edited`,
        text: '# edited\n\nRewritten.',
      },
    ]);
  });

  it('has each document once, in exports and in the search, as pages become copies and cease to be', async () => {
    const [frost, wind] = [page('Frost', 'Take the funnel indoors.'), page('Wind', 'Tie the mast down.')];
    const site = await startSite({
      '/': links('frost', 'frost-again', 'wind', 'storm', 'frost?action=history'),
      '/frost': frost,
      '/frost-again': frost,
      '/frost?action=history': page('Frost: history', 'Ann moved the funnel.'),
      '/wind': wind,
      '/storm': page('Storm', 'Take the mast away.'),
    });
    const folder = scratch()('out');
    const names = (rows) => rows.map(({ url, removed }) => (removed ? '-' : '') + url.slice(site.url.length)).sort();
    const found = async (word) => names(await cli.rows('search', 'once', word));
    async function exported() {
      const { stderr } = await cli.ok('export', 'once', '--format', 'markdown', '--out', folder);
      expect(stderr).toContain('Left out 1 copy and 1 tool view');
      return readdirSync(`${folder}/${readdirSync(folder)[0]}`).sort();
    }

    await cli.crawl('once', site.url);
    expect(await exported()).toEqual(['frost.md', 'index.md', 'storm.md', 'wind.md']);
    expect(await found('funnel')).toEqual(['frost']);
    expect(await cli.rows('export', 'once', '--format', 'markdown', '--json', '--all')).toHaveLength(6);

    Object.assign(site.routes, { '/frost': page('Frost', 'Leave it outside.'), '/storm': wind });
    await cli.crawl('once', site.url);
    expect(await exported()).toEqual(['frost-again.md', 'frost.md', 'index.md', 'wind.md']);
    expect([await found('funnel'), await found('mast')]).toEqual([['frost-again'], ['wind']]);
    expect(names(await cli.rows('export', 'once', '--format', 'chunks', '--since', 1))).toEqual([
      '-storm',
      'frost',
      'frost-again',
    ]);
  });
});

describe('a page that turns into a "not found" page', () => {
  const cli = useCli('local');

  it('is removed, and stays so', async () => {
    const site = await startSite({ '/': links('soft'), '/soft': page('Frost', 'Take the funnel indoors.') });
    await cli.crawl('soft', site.url);
    site.routes['/soft'] = page('Page not found', 'Sorry, there is no such page.');
    await cli.crawl('soft', site.url);
    await cli.crawl('soft', site.url);
    const rows = await cli.rows('export', 'soft', '--format', 'markdown', '--since', 1);
    expect(rows).toEqual([{ url: `${site.url}soft`, removed: true }]);
  });
});
