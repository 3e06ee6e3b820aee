import { describe, expect, test } from 'vitest';
import { toMarkdown } from '../../lib/markdown/index.ts';
import { pageOf, pipelineOf } from '../pipeline/pages.ts';
import { docxOf, epubOf, odtOf, pptxOf, xlsxOf, zipOf } from '../support/office.ts';

const fileOf = (body, name, type = 'application/octet-stream') =>
  pageOf(body, { type, headers: { 'content-type': [type] }, url: `https://site.example/docs/${name}` });
const passed = async (page) => (await pipelineOf({})).pass(page, undefined);

const run = (text, style = '') => `<w:r><w:rPr>${style}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
const guide = docxOf(
  `<w:p><w:pPr><w:pStyle w:val="H1"/></w:pPr>${run('Rain gauge')}</w:p>
  <w:p>${run('10')}${run('4', '<w:vertAlign w:val="superscript"/>')}${run(' litres, in the ')}<w:hyperlink r:id="r1">${run('chart')}</w:hyperlink>${run(' or ')}<w:hyperlink r:id="r2">${run('here')}</w:hyperlink></w:p>`,
  ['../chart', 'javascript:go()'],
);

describe('a Word file', () => {
  test('gives its headings, raised text and links, whatever it is called', async () => {
    expect(await toMarkdown(fileOf(guide, 'download?id=3'))).toEqual({
      title: 'Rain gauge',
      markdown: '# Rain gauge\n\n10<sup>4</sup> litres, in the [chart](https://site.example/chart) or here',
    });
    expect((await toMarkdown(fileOf(guide, 'a.docx'), { links: false })).markdown).toMatch(/in the chart or here$/);
  });

  test('gives a crawl its title and links', async () => {
    expect(await passed(fileOf(guide, 'a.docx'))).toMatchObject({
      title: 'Rain gauge',
      links: [{ url: 'https://site.example/chart' }],
    });
  });

  test.each([
    ['is cut short', () => guide.subarray(0, 500), /cannot be opened/],
    ['unpacks to too much', () => docxOf('', [], { 'word/a.xml': ' '.repeat(51e6) }), /unpacks to more than 50/],
    ['nests without end', () => docxOf('<w:tbl><w:tr><w:tc>'.repeat(5e4)), /cannot be opened/],
    ['is another kind of archive', () => zipOf({ 'a.txt': 'a' }), /cannot be opened/],
  ])('that %s says so, and costs only itself', async (_, make, problem) => {
    const page = fileOf(make(), 'a.docx');
    expect(await toMarkdown(page)).toEqual({ title: '', markdown: '', problem: expect.stringMatching(problem) });
    expect((await passed(page)).notes).toEqual(['unreadable-office']);
    expect((await toMarkdown(fileOf(guide, 'a.docx'))).title).toBe('Rain gauge');
  });
});

test('a workbook gives a table for each sheet, also after one so large that its thread is ended', async () => {
  const rows = Array.from({ length: 25_000 }, (_, n) => [`Bed ${n}`, n, 'dry', 1]);
  const large = await toMarkdown(fileOf(xlsxOf({ Log: rows }), 'Rain%20log.xlsx'));
  expect([large.title, large.markdown.split('\n').at(-1)]).toEqual([
    'Rain log.xlsx',
    '| Bed 24999 | 24999 | dry | 1 |',
  ]);
  const sheets = {
    May: [
      ['Bed', 'Litres'],
      ['North', 4.5],
    ],
    June: [
      ['Bed', 'Litres'],
      ['South', 7],
    ],
  };
  const { title, markdown } = await toMarkdown(fileOf(xlsxOf(sheets), 'a.xlsx'));
  expect(title).toBe('a.xlsx');
  expect(markdown).toMatch(/^## May\n\n\| Bed \| Litres \|\n.*\n\| North \| 4\.5 \|\n\n## June[^]*\| South \| 7 \|$/);
});

test.each([
  [
    'pptx',
    pptxOf('Water', '<a:r><a:t>H</a:t></a:r><a:r><a:rPr baseline="-25000"/><a:t>2</a:t></a:r>'),
    'Water',
    '## Water\n\nH<sub>2</sub>',
  ],
  [
    'odt',
    odtOf(
      '<text:h text:outline-level="1">Beds</text:h><text:list><text:list-item><text:p>4 m<text:span text:style-name="Up">2</text:span></text:p></text:list-item></text:list>',
    ),
    'Beds',
    '# Beds\n\n- 4 m<sup>2</sup>',
  ],
  [
    'epub',
    epubOf(
      'Wind &amp; rain',
      '<h2>May</h2><ol><li>10<sup>4</sup> litres<a href="#n" role="doc-noteref">1</a></li></ol>',
    ),
    'Wind & rain',
    '# Wind & rain\n\n## May\n\n1. 10<sup>4</sup> litres<sup>1</sup>',
  ],
])('an %s file gives its title and text', async (ending, bytes, title, markdown) => {
  expect(await toMarkdown(fileOf(bytes, `a.${ending}`))).toMatchObject({ title, markdown });
});

describe('a CSV file', () => {
  const table = '| Bed | Litres |\n| - | - |\n| Süd | 4,5 |';
  test.each([
    ['commas', 'Bed,Litres\nSüd,"4,5"\n'],
    ['semicolons, a mark and CRLF', '\ufeffBed;Litres\r\n\r\nSüd;4,5\r\n'],
    ["Excel's hint", 'sep=|\nBed|Litres\nSüd|4,5'],
    ['tabs in UTF-16', Buffer.from('\ufeffBed\tLitres\r\nSüd\t4,5', 'utf16le')],
    ['Windows-1252', Buffer.from('Bed; Litres\rSüd; 4,5', 'latin1')],
  ])('with %s is a table', async (_, body) => {
    expect(await toMarkdown(fileOf(body, 'LOG.CSV', 'application/vnd.ms-excel'))).toEqual({
      title: 'LOG.CSV',
      markdown: table,
    });
  });

  test('keeps markup as text and a long row whole, and names a quote that is never closed', async () => {
    expect(await toMarkdown(fileOf('a,b\n<i>,"x|\ny",[z](u)\n"open,1\n2,3', 'a', 'text/csv'))).toMatchObject({
      markdown: '| a | b |  |\n| - | - | - |\n| \\<i> | x\\|<br>y | \\[z](u) |',
      problem: expect.stringMatching(/never closed/),
    });
  });

  test('gives a crawl the addresses in its cells', async () => {
    const { links } = await passed(fileOf('https://site.example/a,4,https://site.example/b', 'a', 'text/csv'));
    expect(links.map(({ url }) => url)).toEqual(['https://site.example/a', 'https://site.example/b']);
  });
});
