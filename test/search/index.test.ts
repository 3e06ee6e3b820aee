import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openSqlite } from '../../lib/backends/local/sqlite.ts';
import { plainLinesOf } from '../../lib/exports/corpus/plain-text.ts';
import { openTextIndex } from '../../lib/query/text/tables.ts';
import { searchIn } from '../../lib/operations/search.ts';
import { scratch } from '../support/cli.ts';

const FILLER = 'Some words that say nothing at all. '.repeat(40);
const PAGES = {
  title: { title: 'Kettles', text: FILLER },
  heading: { headings: ['A kettle'], text: `A kettle ${FILLER}` },
  body: { text: `${FILLER} Put the kettle on. ${FILLER}` },
  path: { text: 'Call os.path.join() or my_function, with --force-with-lease. It costs 19.90.' },
  apart: { text: 'The path of an os is long.' },
  french: { text: 'Une Crème brûlée à la Straße, ｆｕｌｌ width.' },
  japanese: { text: '東京都の天気は晴れです。Pythonでデータベースを使う。' },
  kyoto: { text: '京都と東の都' },
  cpp: { text: 'Written in C++.' },
  c: { text: 'Written in C, NOT in Go.' },
  hindi: { text: 'यह किताब अच्छी है' },
  camel: { text: 'Call readRainGauge() or parseHTMLTable on the Wi-Fi-enabled CK-100.' },
  joined: { text: 'The XR200 has bluetooth and an email address. Use read_snow_depth.' },
  furigana: { text: '図(と)書(しょ)館(かん)で勉強(べんきょう)する。' },
  arabic: { text: 'أحمد في الإدارة العامـــة' },
  mutex: { text: `${FILLER} Threads share a mutex through an Arc. A mutex guards data.` },
  chatter: {
    text: 'How do I do it? I share how I do things between a mutex and threads, as I do. ' + FILLER.repeat(3),
  },
};

describe('the search index', () => {
  let index;
  beforeAll(() => {
    index = openTextIndex(':memory:');
    const contentOf = (link, { title = '', headings = [], text }) => ({
      title,
      records: '',
      passages: [{ headings, link, text }],
    });
    index.put(
      Object.entries(PAGES).map(([id, page]) => ({ id, url: id, version: '1', content: contentOf(id, page) })),
      1,
    );
  });
  afterAll(() => index.close());
  const found = (query) =>
    searchIn(index, query)
      .hits.map(({ url }) => url)
      .join(' ');

  it.for([
    ['KETTLE', 'title heading body'],
    ['kett', 'title heading body'],
    ['os.path', 'path'],
    ['"path of"', 'apart'],
    ['“of path”', ''],
    ['os path"', 'path apart'],
    ['my_function()', 'path'],
    ['--force-with-lease', 'path'],
    ['19.90', 'path'],
    ['creme BRULEE strasse full', 'french'],
    ['Cre\u0300me', 'french'],
    ['東京', 'japanese'],
    ['東京都', 'japanese'],
    ['晴', 'japanese'],
    ['ﾃﾞｰﾀﾍﾞｰｽ', 'japanese'],
    ['pythonで', 'japanese'],
    ['c++', 'cpp'],
    ['c NOT go', 'c'],
    ['किताब', 'hindi'],
    ['"rain gauge"', 'camel'],
    ['readraingauge', 'camel'],
    ['html table', 'camel'],
    ['wifi CK100', 'camel'],
    ['WiFi ck 100', 'camel'],
    ['XR-200 Blue-Tooth e-mail', 'joined'],
    ['readSnowDepth', 'joined'],
    ['1990', ''],
    ['図書館で勉強する', 'furigana'],
    ['としょかん', 'furigana'],
    ['احمد الادارة العامه', 'arabic'],
    ['how do I share a mutex between threads', 'mutex chatter'],
    ['Wie teile ich einen Mutex mit Arc?', 'mutex chatter'],
    ['how do I share a mutex "through an Arc"', 'mutex'],
    ['my mutex Arc', 'mutex'],
    ['a mutex with an Arc', 'mutex'],
    ['how do I', 'chatter'],
    ['* ( " ^ :', ''],
  ])('answers %s with "%s"', ([query, urls]) => expect(found(query)).toBe(urls));

  it('says so where it falls back on some of the words', () => {
    expect(searchIn(index, 'brulee zeppelin')).toMatchObject({ isPartial: true, total: 1 });
    expect(found('東京の天気を教えて').split(' ')[0]).toBe('japanese');
  });

  it('shows the passage that matches, as it was written', () => {
    expect(searchIn(index, 'putting kettles').hits[0].snippet).toMatch(/^….{20,} Put the kettle on\. .{100,}…$/);
    expect(searchIn(index, 'creme').hits[0].snippet).toContain('Crème brûlée');
  });

  it('takes any text as a query', () => {
    const pieces = fc.constantFrom(
      ...'" * ( ) : ^ - + # { } \\ \0 AND OR NEAR kettle 東 \ud800 \u0301 title: ™ ℃'.split(' '),
      ' ',
    );
    const query = fc.oneof(
      fc.array(pieces).map((parts) => parts.join('')),
      fc.string({ unit: 'binary' }),
    );
    fc.assert(
      fc.property(query, (text) => searchIn(index, text).total >= 0),
      { seed: 1, numRuns: 500 },
    );
  });
});

it('reads the text out of Markdown, and leaves code alone', () => {
  const markdown =
    '# A *big* `**one`[^1]\n\n```sh\n# a_b *c\n```\n\n- [snake\\_case](https://x.example/a_(b))\n\n| x | y |\n|---|---|';
  expect(plainLinesOf(markdown)).toEqual(['A big **one', '# a_b *c', 'snake_case', 'x   y']);
});

it('gives each hit its best passage, and parts of the list that fit together', () => {
  const index = openTextIndex(':memory:');
  const passage = (link, text) => ({ headings: ['Gauges', link], link, text });
  const others = Array.from({ length: 60 }, (_, at) => passage(`#${at}`, 'The funnel is wide.'));
  const pages = Array.from({ length: 45 }, (_, at) => {
    const passages = [
      ...others,
      passage('#frost', `In frost, empty the funnel. ${'More words. '.repeat(at)}`),
      ...others,
    ];
    return { id: `${at}`, url: `${at}`, version: '1', content: { title: 'Gauges', records: '', passages } };
  });
  index.put(pages, 1);
  const ask = (options) => searchIn(index, 'when do I empty the funnel?', options).hits;
  expect(ask({ limit: 1 })).toMatchObject([
    { url: '0', link: '#frost', headings: ['Gauges', '#frost'], passage: 'In frost, empty the funnel. ' },
  ]);
  expect([0, 20, 40].flatMap((offset) => ask({ limit: 20, offset }))).toEqual(ask({ limit: 100 }));
  index.close();
});

it('builds an index of another version again, and leaves none of its tables', () => {
  const path = scratch()('search.db');
  const old = openSqlite(path, 'PRAGMA busy_timeout = 0');
  old.exec(`CREATE TABLE file.state (value); CREATE TABLE file.pages (other); INSERT INTO pages VALUES (1);
    CREATE VIRTUAL TABLE file.words USING fts5 (other); PRAGMA file.user_version = 1`);
  const index = openTextIndex(path);
  index.put([{ id: 'a', url: 'a', version: '1', content: { title: 'Tea', records: '', passages: [] } }], 1);
  expect([index.size(), searchIn(index, 'tea').total]).toEqual([1, 1]);
  expect(old.rows("SELECT name FROM file.sqlite_master WHERE name = 'state'")).toEqual([]);
  for (const file of [index, old]) file.close();
});
