import { describe, expect, test } from 'vitest';
import { jobSchema } from '../../../lib/job/schema.ts';
import { toMarkdown } from '../../../lib/markdown/index.ts';
import { extractRecords } from '../../../lib/pipeline/index.ts';
import { pageOf, pipelineOf, product, URL_OF_PAGE, visits } from '../pages.ts';

async function rows(job, html) {
  const { records, errors } = await extractRecords(await pipelineOf(job), pageOf(html));
  expect(errors).toEqual([]);
  return records;
}
const refusal = (job) => jobSchema.safeParse(job).error?.issues[0].message;

describe('selectors', () => {
  test.each([
    ['p', '<p> One<br>t<b>w</b>o <script>x</script></p>', 'One two'],
    ['table > tbody > tr:last-child td', '<table><tr><td>a<tr><td>b</table><td>c', 'b'],
    ['body > p', '<title>T</title><p>No body tag', 'No body tag'],
    ['meta[name=a]', '<meta name=a content=b><p>Text', 'b'],
    [{ selector: 'p', attribute: 'data-ID' }, '<p data-id=7>Text', '7'],
    [{ selector: 'p', as: 'price' }, '<p>Now 1.299,50 €', 1299.5],
    [{ selector: 'p', as: 'number' }, '<p>At −1.125 degrees', -1.125],
    [{ selector: 'p', as: 'number' }, '<p>1,204 reviews', 1204],
    [{ selector: 'a', as: 'url' }, '<base href="/b/"><a href="c?d&amp;e">Go</a>', 'https://shop.example/b/c?d&e'],
    [{ selector: 'p', as: 'boolean' }, '<p>In stock', true],
    [{ selector: 'input', attribute: 'disabled', as: 'boolean' }, '<input disabled>', true],
    [
      { selector: 'time', as: 'date' },
      '<time datetime="2026-03-04T10:00+01:00">Today</time>',
      '2026-03-04T09:00:00.000Z',
    ],
    [{ selector: 'p', as: 'date' }, '<p>Posted March 4th, 2026', '2026-03-04'],
    [{ selector: 'p', as: 'date' }, '<p>25/03/2026', '2026-03-25'],
    [{ selector: 'p', as: 'date' }, '<p>03/04/2026', undefined],
    [{ selector: 'p', as: 'date' }, '<html lang=en><p>03/04/2026', undefined],
    [{ selector: 'p', as: 'date' }, '<html lang=en-US><p>03/04/2026<p>25/03/2026', '2026-04-03'],
    [{ selector: 'p', as: 'date' }, '<p>03/04/2026<p>03/25/2026', '2026-03-04'],
    [{ selector: 'p', as: 'date' }, '<html lang=en-GB><p>03/04/2026', '2026-04-03'],
    [{ selector: 'p', as: 'date' }, '<html lang=fr><p>03/04/2026', '2026-04-03'],
    [{ selector: 'p', as: 'date' }, '<html lang=en_US><p>03/04/2026', '2026-03-04'],
    [{ selector: 'p', as: 'date' }, '<p>31 February 2026', undefined],
    [{ selector: 'div', as: 'html' }, '<div><b>Café</b><input type=hidden value=1></div>', '<b>Café</b>'],
    [{ selector: 'li', list: true, as: 'number' }, '<ul><li>1<li>none<li>3</ul>', [1, 3]],
    [
      { each: 'li', fields: { a: 'b', c: { selector: 'i', as: 'boolean' } } },
      '<li><b>1</b><li>',
      [{ a: '1', c: false }],
    ],
  ])('%j reads %s', async (value, html, expected) => {
    const [row] = await rows({ extract: { type: 'selectors', fields: { value } } }, html);
    expect(row?.value).toEqual(expected);
  });

  test("a field does not hide the row's own", async () => {
    const extract = { type: 'selectors', name: 'offer', each: 'a', fields: { url: { as: 'url' } } };
    expect(await rows({ extract }, '<a href=/1>One</a>')).toEqual([
      { url: URL_OF_PAGE, type: 'offer', itemUrl: 'https://shop.example/1' },
    ]);
  });

  test.each(['div[', 'h1::text', '//h1', 'p:frist', 'p:not(:nope)', 'ul >', ''])(
    '"%s" is refused in the job',
    (name) => {
      expect(refusal({ extract: { type: 'selectors', fields: { name } } })).toMatch(/expected a CSS selector/);
    },
  );
});

test('every extractor that matches the URL runs', async () => {
  const heading = (name, match) => ({ type: 'selectors', name, match, fields: { name: 'h1' } });
  const found = await rows({ extract: ['product', heading('here', '*/p/*'), heading('there', '*/q/*')] }, product());
  expect(found.map(({ type }) => type)).toEqual(['product', 'here']);
  expect(found[0]).toMatchObject({ price: 20, sources: { price: 'json-ld' } });
});

test('a parsed job parses to itself', () => {
  const job = jobSchema.parse({
    extract: { type: 'selectors', fields: { a: 'a', b: { each: 'b', fields: { c: 'c' } } } },
    filters: { required: 'a' },
    valves: 'v.ts',
    sinks: { type: 'webhook', url: '${HOOK}' },
  });
  expect(jobSchema.parse(JSON.parse(JSON.stringify(job)))).toEqual(job);
});

describe('articles', () => {
  const prose = '<p>Water for green tea should be well short of boiling, or the leaves turn bitter, and stay so.</p>';
  const html = `<title>How to brew green tea well</title><nav><a href="/">Home</a></nav><article>${prose.repeat(8)}<h2>Timing</h2>
    <p>See <a href="../chart">the chart</a>, and never type &lt;script&gt; in it.</p>
    <table><thead><tr><th>Tea<th>Minutes</thead><tr><td>Sencha<td>1</table></article><footer>Imprint</footer>`;

  test('are the main text as Markdown', async () => {
    const [{ title, markdown }] = await rows({ extract: 'article' }, html);
    expect(title).toBe('How to brew green tea well');
    expect(markdown).toContain('## Timing\n\nSee [the chart](https://shop.example/chart), and never type \\<script');
    expect(markdown).toMatch(/\| Sencha +\| 1 +\|/);
    expect(markdown).not.toMatch(/Home|Imprint/);
    expect(await toMarkdown(pageOf(html))).toEqual({ title, markdown });
  });

  test('fall back on the visible text in the export', async () => {
    expect((await toMarkdown(pageOf(`${'<div>'.repeat(5000)}Deep`))).markdown).toBe('Deep');
  });
});

test.each([
  ['deep', '<div>'.repeat(300_000), /nests tags/],
  ['wide', '<br>'.repeat(400_000), /nodes/],
  ['large', 'x'.repeat(20_000_000), /larger than/],
])('a page that is too %s costs an error, and keeps its links and last records', async (_how, html, message) => {
  const [first, next] = await visits({ extract: 'product' }, [product(), `<a href="/next">Next</a>${html}`]);
  expect(next).toMatchObject({
    pageState: first.pageState,
    changes: [],
    links: [{ url: 'https://shop.example/next' }],
  });
  expect(next.errors).toEqual([{ valve: 'html', message: expect.stringMatching(message) }]);
});

test('selectors whose matches repeat one another stop at a limit', async () => {
  const job = { extract: { type: 'selectors', each: 'div', fields: { text: {} } } };
  const [{ errors }] = await visits(job, ['<div>'.repeat(900) + 'x'.repeat(100_000)]);
  expect(errors).toEqual([{ valve: 'selectors', message: expect.stringMatching(/match more than/) }]);
});

describe('filters', () => {
  test('judge a head only by what it makes certain', async () => {
    const { screen } = await pipelineOf({ filters: { types: 'html', minSize: 100, maxSize: '1KB' } });
    const verdict = (options) => screen(URL_OF_PAGE, pageOf('', options).head);
    expect(verdict({ type: 'image/png' })).toBe('type is html');
    expect(verdict({ headers: { 'content-length': ['2000'] } })).toBe('size <= 1.0 kB');
    expect(verdict({ headers: { 'content-length': ['50'] } })).toBe('size >= 100 B');
    expect(verdict({ headers: { 'content-length': ['50'], 'content-encoding': ['gzip'] } })).toBeUndefined();
    expect([301, 304, 404].map((status) => verdict({ status, type: 'text/plain' }))).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  test('drop a body that turns out too large, and keep its last records', async () => {
    const job = { extract: 'product', filters: { name: 'small', maxSize: '1KB' } };
    const [first, next] = await visits(job, [product(), product() + ' '.repeat(1000)]);
    expect(next).toMatchObject({ refused: 'small', dropped: { small: 1 }, pageState: first.pageState, changes: [] });
  });

  test('refuse URLs', async () => {
    const { refuses } = await pipelineOf({ filters: { urls: '*/p/*', excludeUrls: 're:\\.pdf$' } });
    expect(['/p/1', '/q/1', '/p/1.pdf'].map(refuses)).toEqual([undefined, 'url is */p/*', 'url is not re:\\.pdf$']);
  });

  test.each([
    [{ required: ['name', 'gtin'] }, 'gtin is required'],
    [{ field: 'sku', required: true }, undefined],
    [{ field: 'price', min: 20, max: 20 }, undefined],
    [{ field: 'price', min: 21 }, 'price >= 21'],
    [{ field: 'price', min: 21, match: '*/other/*' }, undefined],
    [{ field: 'name', pattern: '(?i)^kett' }, undefined],
    [{ field: 'name', pattern: 'Mug' }, 'name matches Mug'],
    [{ field: 'currency', oneOf: ['USD', 'GBP'] }, 'currency is USD or GBP'],
  ])('%j drops by %s', async (filters, name) => {
    const [{ dropped, changes }] = await visits({ extract: 'product', filters }, [product()]);
    expect([dropped, changes.length]).toEqual(name ? [{ [name]: 1 }, 0] : [{}, 1]);
  });

  test.each([
    [{ max: 5 }, /"field" beside "max"/],
    [{ field: 'price' }, /expected a test/],
    [{ field: 'price', max: 5, types: 'html' }, /two filters/],
    [{ field: 'price', min: 9, max: 5 }, /no more than/],
    [{ field: 'name', pattern: '(' }, /not a usable pattern/],
  ])('%j is refused in the job', (filters, message) => expect(refusal({ filters })).toMatch(message));
});
