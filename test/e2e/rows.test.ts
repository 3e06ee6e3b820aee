import { writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { collect } from '../../lib/collections.ts';
import { open } from '../../lib/index.ts';
import { readParquet } from '../archive/duckdb.ts';
import { jsonLd } from '../pipeline/pages.ts';
import { KINDS } from '../support/backends.ts';
import { gossamer, scratch, useCli } from '../support/cli.ts';
import { links, startSite, text } from '../support/sites.ts';

const LONG = '12345678901234567891';
const API = `{"items": [{"id": ${LONG}, "title": "Welder", "pay": "€50.50"}, {"id": 2, "title": "=Cook()"}]}`;
const fields = { id: '$.id', title: '$.title', pay: { path: '$.pay', as: 'price' }, firm: '$.company' };
const JOBS = { type: 'json', name: 'job', each: '$.items[*]', key: 'id', fields };

it('extract reads saved JSON, says how often each field was filled, and names a bad file', async () => {
  const job = { seeds: 'https://a.example/', extract: JOBS };
  const path = scratch({ 'job.json': job, 'good.json': `\uFEFF${API}`, answer: API, 'bad.json': 'Bad gateway' });
  const files = ['good.json', 'answer', 'bad.json'].map((name) => path(name));
  const { code, stdout, stderr } = await gossamer(['extract', ...files, '--job', path('job.json')]);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).records[0]?.id),
  ).toEqual([LONG, LONG, undefined]);
  expect(stderr).toContain('4 job records, with these fields filled: id 4, title 4, pay 2 (50%), firm 0 (0%).');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/bad\.json: bad JSON at line 1/)]);
});

describe.each(KINDS)('rows from JSON, markup and tables on %s', (kind) => {
  const cli = useCli(kind);
  const where = () => (kind === 'aws' ? { stack: cli.end.stack.stack } : { data: cli.end.folder });

  it('come from a job file alone, and are exported by type and column', async () => {
    const site = await startSite({
      '/': links('/api', '/broken', '/app', '/soup', '/rates', '/logo.png'),
      '/api': text(API, 'text/html'),
      '/broken': text('{"items": [\n{"id"', 'application/json'),
      '/app': '<h1>App</h1><script>window.state = { sizes: [{ size: "M" }] };</script>',
      '/soup': `<h1>Soup</h1>${jsonLd({ '@type': 'Recipe', name: 'Soup', recipeIngredient: ['Salt'] })}`,
      '/rates': '<table><tr><th>Code<th>Rate<tr><td>EUR<td>1.1</table>',
      '/logo.png': text('\x89PNG\0', 'image/png'),
    });
    const sizes = { type: 'json', name: 'size', script: 'window.state', each: '$.sizes' };
    const extract = [JOBS, sizes, { type: 'schema', types: 'Recipe' }, { type: 'table', key: 'Code' }];
    const path = scratch({ 'job.json': { seeds: site.url, extract } });
    const summary = await cli.crawl('rows', path('job.json'));
    expect(summary.warnings).toEqual([expect.stringContaining(`json failed on ${site.url}broken: bad JSON at line 2`)]);
    expect(summary.fields).toContainEqual({ type: 'job', records: 2, filled: { id: 2, title: 2, pay: 1, firm: 0 } });
    expect((await cli.ok('status', 'rows')).stdout).toContain(
      '1 table record, with these fields filled: Code 1, Rate 1.',
    );

    const exported = async (...flags) => (await cli.ok('export', 'rows', ...flags)).stdout;
    expect(await exported('--format', 'csv', '--type', 'job', '--columns', 'title, id,firm')).toBe(
      `title,id,firm\r\nWelder,${LONG},\r\n'=Cook(),2,\r\n`,
    );
    expect(await exported('--type', 'table', '--columns', 'Rate')).toBe('{"Rate":"1.1"}\n');
    await exported('--out', path('all.parquet'));
    const all = await readParquet(
      path('all.parquet'),
      'SELECT type, id, size, recipeIngredient FROM file ORDER BY ALL',
    );
    expect(all.types).toMatchObject({ pay: 'DOUBLE', firstSeen: 'TIMESTAMP WITH TIME ZONE' });
    expect(all.rows.map((row) => Object.values(row).filter(Boolean))).toEqual([
      ['Recipe', ['Salt']],
      ['job', LONG],
      ['job', '2'],
      ['size', 'M'],
      ['table'],
    ]);

    const run = await open('rows', where());
    const selection = { type: 'job', columns: ['pay', 'title'] };
    expect(await collect(run.records(selection))).toEqual([{ pay: 50.5, title: 'Welder' }, { title: '=Cook()' }]);
    writeFileSync(path('jobs.parquet'), Buffer.concat(await collect(run.export('parquet', selection))));
    expect((await readParquet(path('jobs.parquet'))).rows).toEqual([
      { pay: 50.5, title: 'Welder' },
      { pay: null, title: '=Cook()' },
    ]);

    for (const [flags, message] of [
      [['--type', 'jobs'], 'no type "jobs". Did you mean "job"?'],
      [['--columns', 'titel'], 'no column "titel". Did you mean "title"?'],
      [['--format', 'warc', '--type', 'job'], 'has no type to pick'],
    ])
      expect(await cli.start('export', 'rows', ...flags)).toMatchObject({
        stdout: '',
        stderr: expect.stringContaining(message),
      });

    site.routes['/rates'] = site.routes['/rates'].replace('1.1', '1.2');
    site.routes['/api'] = text(API.replace('50.50', '52'), 'text/html');
    expect((await cli.startCrawl('rows', path('job.json'))).stderr).toContain('pay 1 (50%), firm 0 (0%)');
    expect(await cli.rows('export', 'rows', '--format', 'changes', '--type', 'job')).toMatchObject([
      { change: 'changed', fields: { pay: { from: 50.5, to: 52 } }, record: { id: LONG } },
    ]);
  });
});
