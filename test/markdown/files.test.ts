import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { toMarkdown } from '../../lib/markdown/index.ts';
import { extractRecords } from '../../lib/pipeline/index.ts';
import { readPdfs } from '../../bench/markdown/pdf-tables.ts';
import { scorePdfs } from '../../bench/markdown/main.ts';
import { itWithShared, shared } from '../support/shared.ts';
import { drawn, pdfOf, PICTURE } from '../support/pdf.ts';
import { pageOf, pipelineOf } from '../pipeline/pages.ts';

const fileOf = (body, type, name = 'file') => pageOf(body, { type, url: `https://site.example/docs/${name}` });
const read = (pages, about?) => toMarkdown(fileOf(pdfOf(pages, about), 'application/pdf'));
const linksOf = async (page) => (await (await pipelineOf({})).pass(page, undefined)).links.map(({ url }) => url);

describe('a PDF', () => {
  const guide = {
    steps: [
      drawn('Rain gauge', 720, { size: 20 }),
      drawn('The gauge is read each morning, and the figure is writ-', 690),
      drawn('ten in the log. A well-kept log makes for a well-', 678),
      drawn('kept garden.', 666),
      drawn('A tank holds 10', 640) + drawn('4', 644, { x: 141, size: 7 }) + drawn('litres.', 640, { x: 148 }),
      drawn('\x95 Empty it', 615) + drawn('\x95 Dry it', 603),
      drawn('for day in week:', 580, { font: 'Mono' }) + drawn('total += day * 2', 568, { font: 'Mono', x: 96 }),
      drawn('See', 540) + drawn('the chart', 540, { x: 93 }),
    ].join(''),
    links: { 'https://site.example/chart': [92, 537, 135, 550] },
  };

  test('gives its headings, paragraphs, lists, code and links', async () => {
    expect(await read([guide], { title: 'Microsoft Word - gauge.doc' })).toEqual({
      title: 'Rain gauge',
      markdown: [
        '# Rain gauge',
        'The gauge is read each morning, and the figure is written in the log. A well-kept log makes for a well-kept garden.',
        'A tank holds 10<sup>4</sup> litres.',
        '- Empty it\n- Dry it',
        '```\nfor day in week:\n    total += day * 2\n```',
        'See [the chart](https://site.example/chart)',
      ].join('\n\n'),
    });
  });

  test('keeps the hyphen of a compound at the end of a line', async () => {
    const lines = ['a well-', 'known and rule-', 'based associ-', 'ation for well-', 'ness and self-', 'help'];
    const { markdown } = await read([lines.map((line, index) => drawn(line, 700 - 12 * index)).join('')]);
    expect(markdown).toBe('a well-known and rule-based association for wellness and self-help');
  });

  test('loses its running feet, and no other line, however long it is', async () => {
    const word = (page) => `Leaf ${page.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}.`;
    const numbers = [...Array(105).keys()];
    const pages = numbers.map((page) => drawn(word(page), 700) + drawn(`Handbook, page ${page + 1}`, 30));
    const { title, markdown } = await read(pages, { title: 'Handbook' });
    expect([title, ...markdown.split('\n\n')]).toEqual(['Handbook', ...numbers.map(word)]);
  });

  test.each([
    ['a scan', [PICTURE], {}, '', /is a scan/],
    ['a scanned page', [drawn('Cover', 700), '', PICTURE], {}, 'Cover', /^page 3 of the PDF may be scanned/],
    ['a password', [drawn('Secret', 700)], { isEncrypted: true }, '', /is encrypted/],
    [
      'an unknown font',
      [drawn('Cover', 700), drawn('\x89\x4a', 700, { font: 'Kanji' })],
      {},
      'Cover',
      /font .* page 2/,
    ],
  ])('says what it lacks through %s', async (_, pages, about, markdown, problem) => {
    expect(await read(pages, about)).toMatchObject({ markdown, problem: expect.stringMatching(problem) });
  });

  const SENTENCE = 'The gauge is read each morning at nine, and the figure goes in the log.';
  const row = (y, ...cells) => cells.map((cell, x) => (cell ? drawn(cell, y, { x: 72 + 110 * x }) : '')).join('');

  test('gives a table between its paragraphs, with raised letters in the cells', async () => {
    const table = [
      ['Bed', 'May', 'June'],
      ['North', '12', '10'],
      ['South', '', '7'],
      ['Herbs', '3', '4'],
    ];
    const steps = table.map(
      (cells, y) => row(660 - 16 * y, ...cells) + (y === 1 ? drawn('3', 648, { x: 303.2, size: 7 }) : ''),
    );
    const { markdown } = await read([drawn(SENTENCE, 700) + steps.join('') + drawn('That is all.', 560)]);
    expect(markdown.split('\n\n')).toEqual([
      SENTENCE,
      '| Bed | May | June |\n| - | - | - |\n| North | 12 | 10<sup>3</sup> |\n| South | | 7 |\n| Herbs | 3 | 4 |',
      'That is all.',
    ]);
  });

  test('keeps a row of words apart from the one above, though it has an empty cell', async () => {
    const table = [
      ['Bed', 'Sun', 'Net'],
      ['North', 'No', 'Yes'],
      ['South', '', 'No'],
      ['Herbs', 'Yes', 'Yes'],
    ];
    const { markdown } = await read([table.map((cells, y) => row(660 - 16 * y, ...cells)).join('')]);
    expect(markdown).toContain('| North | No | Yes |\n| South | | No |\n| Herbs | Yes | Yes |');
  });

  test('has no heading for its author or for a line of its contents', async () => {
    const large = (text, y, size = 14) => drawn(text, y, { size });
    const cover = large('On rain', 700, 24) + large('Ada Gardener', 650);
    const body =
      large('1 Gauges . . . . . . . . 2', 700) + large('1 Gauges', 600) + drawn(SENTENCE, 570) + drawn(SENTENCE, 540);
    expect((await read([cover, body])).markdown.match(/^#.*/gm)).toEqual(['# On rain', '## 1 Gauges']);
  });

  const lines = (texts, y, style?, step = 12) => texts.map((text, at) => drawn(text, y - step * at, style)).join('');
  const headingsOf = async (pages) => (await read(pages)).markdown.match(/^#.*/gm);

  test('has the headings that only their font sets apart, and none for a caption or a chart', async () => {
    const section = (title, y) => drawn(title, y, { font: 'Bold' }) + lines([SENTENCE, SENTENCE], y - 20);
    const chart =
      drawn('Rainfall', 400, { font: 'Chart', size: 14 }) +
      lines(['40', '30', '20', '10', '0'], 380, { font: 'Chart' });
    const runIn = drawn('1.2. Snow.', 500, { font: 'Bold' }) + drawn(SENTENCE, 500, { x: 125 }) + drawn(SENTENCE, 488);
    const first = drawn('1. Gauges', 700, { size: 14 }) + drawn(SENTENCE, 670) + section('1.1. Funnels', 600) + runIn;
    const second = ['In spring', 'In summer', 'Table 1: Rain', 'In winter'].map((name, at) =>
      section(name, 700 - 70 * at),
    );
    expect(await headingsOf([first + chart, second.join('')])).toEqual([
      '## 1. Gauges',
      '### 1.1. Funnels',
      '### 1.2. Snow.',
      '#### In spring',
      '#### In summer',
      '#### In winter',
    ]);
  });

  test("finds its author after a cover without text, and joins a chapter's number to its name", async () => {
    const front = drawn('On rain', 700, { size: 24 }) + drawn('Ada Gardener', 650, { size: 14 });
    const chapter = drawn('Chapter 1', 700, { size: 20 }) + drawn('Gauges', 650, { size: 24 }) + drawn(SENTENCE, 600);
    expect(await headingsOf(['', front, chapter])).toEqual(['# On rain', '# Chapter 1 Gauges']);
  });

  test('has no heading for the last of several authors or for a large running head, but one right above its text', async () => {
    const author = (name, x) => drawn(name, 660, { x, size: 12 }) + drawn('post@site.example', 645, { x });
    const first = drawn('On rain', 700, { size: 24 }) + author('Ada Gardener', 72) + author('Ben Digger', 400);
    const text = drawn('2.1 Funnels', 612, { font: 'Bold' }) + lines([SENTENCE, SENTENCE], 600);
    const later = [2, 3, 4].map(
      (page) => drawn(`${page} Ada Gardener`, 750, { size: 12 }) + lines([SENTENCE, SENTENCE], 700 - page),
    );
    expect(await headingsOf([first + text, ...later])).toEqual(['# On rain', '## 2.1 Funnels']);
  });

  test('keeps an abstract with wide lines whole, and a foot out of the word that it interrupts', async () => {
    const abstract = Array(4).fill('the gauge is read each morning at nine and the figure is noted');
    const text = [
      ...Array(8).fill(SENTENCE),
      'All that falls into it is counted for as long as nothing blocks the fun-',
    ];
    const first = lines(abstract, 700, { size: 8 }, 14) + lines(text, 600) + drawn('Printed in May', 40, { size: 7 });
    expect((await read([first, drawn('nel at its top.', 700)])).markdown.split('\n\n')).toEqual([
      abstract.join(' '),
      `${text.join(' ').slice(0, -1)}nel at its top.`,
      'Printed in May',
    ]);
  });

  test('reads two columns of text and listings one after the other, in a font that does not say it is fixed', async () => {
    const column = (x, name) =>
      [0, 1, 2, 3, 4].map((at) => ({
        x,
        y: 700 - 70 * at,
        text: `The ${name} gauge is read on day ${at} in this way:`,
        code: [`fill(${name}, ${at})`, `total = litres(${at})`],
      }));
    const parts = [...column(72, 'old'), ...column(330, 'new')];
    const steps = parts.map(
      ({ x, y, text, code }) => drawn(text, y, { x }) + lines(code, y - 20, { x, font: 'Typed' }),
    );
    expect((await read([steps.join('')])).markdown).toBe(
      parts.map(({ text, code }) => `${text}\n\n\`\`\`\n${code.join('\n')}\n\`\`\``).join('\n\n'),
    );
  });

  test('keeps a footnote out of the sentence that runs on to the next page', async () => {
    const first =
      drawn(SENTENCE, 700) +
      drawn('Rain', 670) +
      drawn('1', 674, { x: 92.6, size: 7 }) +
      drawn('is counted for as long as the', 670, { x: 100 });
    const { markdown } = await read([first + drawn('1 Or snow.', 60, { size: 8 }), drawn('funnel is clear.', 700)]);
    expect(markdown).toBe(`${SENTENCE}\n\nRain[^1] is counted for as long as the funnel is clear.\n\n[^1]: Or snow.`);
  });

  itWithShared('cases/pdf')('is read rightly, however awkwardly it is drawn', async () => {
    const wanted = {
      'table-with-gaps':
        '| Hive | Spring | Summer | Autumn |\n| - | - | - | - |\n| Ash | | 14 | 6 |\n| Birch | 8 | | 11 |',
      'columns-drawn-by-row': /where the sun reaches.* are counted\.\s+Honey is taken/,
      'filled-form': 'Keeper: Allotment society',
      'overprint-and-accent': /Notes\s+Jars sold: 96\s+Le miel est filtré avant/,
      'right-to-left': /אתמול ירדו 42 מילימטר של גשם\s+سقط المطر أمس في الحديقة/,
    };
    for (const [name, text] of Object.entries(wanted)) {
      const page = fileOf(readFileSync(shared(`cases/pdf/${name}.pdf`)), 'application/pdf');
      expect((await toMarkdown(page)).markdown, name).toMatch(text);
    }
  });

  itWithShared('data/pdf-tables')('holds its score on real tables', async () => {
    const files = readPdfs(shared('data/pdf-tables')).filter(({ isHeldBack }) => isHeldBack);
    expect((await scorePdfs(files)).f1).toBeGreaterThan(0.73);
  });

  test('is known by its bytes, and gives a crawl its links and an article', async () => {
    const page = fileOf(pdfOf([guide], { title: 'The gauge' }), 'application/octet-stream');
    const found = await (await pipelineOf({ extract: 'article' })).pass(page, undefined);
    expect(found).toMatchObject({ title: 'The gauge', links: [{ url: 'https://site.example/chart', hop: 'L' }] });
    expect(found.pageState.records[0].fields.markdown).toContain('each morning');
  });

  test('that is damaged is an error of the article extractor', async () => {
    const page = fileOf('%PDF-1.4 and no more', 'application/pdf');
    const { records, errors } = await extractRecords(await pipelineOf({ extract: 'article' }), page);
    expect([records, errors]).toEqual([[], [{ valve: 'article', message: expect.stringMatching(/cannot be opened/) }]]);
  });
});

test('a Markdown file keeps its text, and its links become absolute outside code', async () => {
  const code = '`[a](b)`\n\n```\n[c](d)\n```';
  const written = `\ufeff---\ntitle: "Set-up"\n---\n# First\n\n[Next](next.md) ![](../x.png)\n\n[ref]: /ref\n\n${code}\n`;
  const page = fileOf(written.replaceAll('\n', '\r\n'), 'text/plain', 'README.MD');
  expect(await toMarkdown(page)).toEqual({
    title: 'Set-up',
    markdown: `# First\n\n[Next](https://site.example/docs/next.md) ![](https://site.example/x.png)\n\n[ref]: https://site.example/ref\n\n${code}`,
  });
  expect(await linksOf(page)).toEqual(['https://site.example/docs/next.md']);
});

test('plain text gives its first line as its title, and the addresses that it spells out', async () => {
  const text = '=====\nNotes\n=====\nSee https://site.example/a_(b), or (https://site.example/c).';
  expect(await toMarkdown(fileOf(text, 'text/plain'))).toEqual({ title: 'Notes', markdown: text });
  expect(await linksOf(fileOf(text, 'text/plain'))).toEqual(['https://site.example/a_(b)', 'https://site.example/c']);
});

test("a program's source is plain text", async () => {
  expect((await toMarkdown(fileOf('def rain():\n    pass', 'text/x-python'))).markdown).toBe('def rain():\n    pass');
});

test.each([
  ['PK\x03\x04', 'application/zip', 'its type is application/zip'],
  ['\0\0\0\x01', 'text/plain', 'its type is text/plain'],
  ['<script>draw()</script>', 'text/html', 'it shows no text'],
])('%j as %s has no text, and says why', async (body, type, problem) => {
  expect(await toMarkdown(fileOf(body, type))).toEqual({ title: '', markdown: '', problem });
});
