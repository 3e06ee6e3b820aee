import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { collect } from '../../lib/collections.ts';
import { deleteJob, deleteRun, jobs, open, runs } from '../../lib/index.ts';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, redirect, startSite, until } from '../support/sites.ts';

/** A stack adds the cost of its last tick after the run has finished. */
const comparable = (value) =>
  JSON.parse(JSON.stringify(value, (key, inner) => (/^costs?$/.test(key) ? undefined : inner)));

describe.each(KINDS)('the operations of the library, %s', (kind) => {
  const cli = useCli(kind);
  const where = () => (kind === 'aws' ? { stack: cli.end.stack.stack } : { data: cli.end.folder });

  it('lists, reads, exports and deletes as the commands do', async () => {
    const site = await startSite({
      '/': links('/tea', '/old'),
      '/tea': '<h1>Green tea</h1>',
      '/old': redirect('/tea'),
    });
    await cli.crawl('teas', site.url);
    site.routes['/tea'] = '<h1>Black tea</h1>';
    await cli.crawl('teas', site.url);
    expect(comparable(await jobs(where()))).toEqual(comparable(await cli.rows('jobs')));
    expect((await runs('teas', where())).map(({ run }) => run)).toEqual([1, 2]);

    const [first, latest] = [await open('teas', { ...where(), run: 1 }), await open('teas', where())];
    expect(await (await first.get(`${site.url}tea`)).text()).toBe('<h1>Green tea</h1>');
    expect(await latest.get(`${site.url}tea`)).toMatchObject({ url: `${site.url}tea`, status: 200 });
    await expect(latest.get(`${site.url}old`)).rejects.toThrow(`redirects with 302 to ${site.url}tea`);
    expect(comparable(await latest.diagnose())).toEqual(comparable(await cli.status('teas')));
    expect(await collect(latest.links())).toContainEqual({ from: site.url, to: `${site.url}tea`, kind: 'link' });

    const path = scratch();
    for (const [format, filename] of Object.entries({ csv: 'a.csv', markdown: 'a.md', cdxj: 'a.cdxj' })) {
      await cli.ok('export', 'teas', '--out', path(filename));
      const bytes = Buffer.concat(await collect(latest.export(format, { filename })));
      expect(bytes.toString()).toBe(readFileSync(path(filename), 'utf8'));
    }
    await expect(collect(latest.export('xml'))).rejects.toMatchObject({ code: 'USAGE' });

    await deleteRun('teas', 1, where());
    expect((await runs('teas', where())).map(({ run }) => run)).toEqual([2]);
    await deleteJob('teas', where());
    expect((await jobs(where())).map(({ job }) => job)).not.toContain('teas');
  });

  it("controls another process's run", async () => {
    const site = await startSite({ '*': ({ path }) => ({ body: links(`/${Number(path.slice(1)) + 1}`), wait: 20 }) });
    const crawling = cli.startCrawl('endless', site.url, '--max-hops', '100000');
    await until(() => site.hits.length > 3);
    const run = await open('endless', where());
    await run.pause();
    expect([(await run.status()).state, await run.workers(3), await run.workers()]).toEqual(['PAUSED', 3, 3]);
    const hits = site.hits.length;
    await run.resume();
    await until(() => site.hits.length > hits);
    await run.stop();
    expect((await run.status()).exit).toBe('FINISHED_ABORTED');
    await expect(run.resume()).rejects.toMatchObject({ code: 'WRONG_STATE' });
    await crawling;
  });
});

it('lists no jobs in a folder that has not been made', async () => {
  expect(await jobs({ data: scratch()('none') })).toEqual([]);
});
