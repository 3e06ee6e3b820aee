import { afterAll, expect, test } from 'vitest';
import { jobSchema } from '../../../lib/job/schema.ts';
import { readText, signOf } from '../../../lib/pipeline/changes/page-text.ts';
import { createPipeline } from '../../../lib/pipeline/index.ts';
import { docxOf } from '../../support/office.ts';
import { drawn, pdfOf, PICTURE } from '../../support/pdf.ts';
import { pageOf } from '../pages.ts';

const json = (text) => pageOf(text, { type: 'application/json' });
const pdf = (steps, date, more = '') =>
  pageOf(Buffer.concat([pdfOf([steps], { title: `Fees) /CreationDate (D:${date}` }), Buffer.from(more)]), {
    type: 'application/pdf',
  });
const image = (dots) => `9 0 obj\n<</Subtype /Image /Length 4>>\nstream\n${dots}\nendstream\nendobj\n`;
const docx = (words, more) =>
  pageOf(docxOf(`<w:p><w:r><w:t>${words}</w:t></w:r></w:p>`, [], more), {
    type: 'application/zip',
    url: 'https://shop.example/a.docx',
  });
const offer = (...hrefs) =>
  `<h1>Fees</h1><p class="offer">${hrefs.map((href) => `<a href="${href}">The <b>list</b></a>`).join(' ')}</p>`;
const trail = (names, more = '') =>
  `<div class="top breadcrumbs">Trace: ${names.map((name) => `<a href="/${name}">${name}</a>`).join(' • ')}${more}</div>`;
const feed = (built, published) =>
  pageOf(
    `<rss><channel><lastBuildDate>${built}</lastBuildDate><item><pubDate>${published}</pubDate></item></channel></rss>`,
    { type: 'application/rss+xml' },
  );
const FEE = drawn('The fee is 40 euros.', 700);

/** They are closed only at the end, since that ends the threads which read files. */
const pipelines = [];
afterAll(() => Promise.all(pipelines.map((pipeline) => pipeline.close())));

async function changeOf(from, to, ignore?, before = {}) {
  const pipeline = await createPipeline(jobSchema.parse(ignore ? { changes: { ignore } } : {}));
  pipelines.push(pipeline);
  const [earlier, page] = [from, to].map((version) => (typeof version === 'string' ? pageOf(version) : version));
  const { changes, errors } = await pipeline.pass(page, before, async () => earlier);
  expect(errors).toEqual([]);
  return changes[0]?.fields.text;
}

test.for([
  ['the order of keys', json('{"a":1,"b":{"c":"é","d":[1.0]}}'), json('{ "b": {"d": [1], "c": "\\u00e9"},\n"a": 1 }')],
  ['the same in JSON Lines', json('{"a":1,"b":2}\n{"a":3}'), json('{"b":2,"a":1}\n{"a":3}\n')],
  ['a field that is ignored as written', json('{"at":"9:00","a":1}'), json('{"a":1,"at":"9:05"}'), ['re:"at":"[^"]*"']],
  ["a PDF's date", pdf(FEE, 2025, image('abcd')), pdf(FEE, 2026, image('abcd'))],
  ["a scan's date", pdf(PICTURE, 2025), pdf(PICTURE, 2026)],
  ['what is ignored in a PDF', pdf(FEE, 2025), pdf(FEE.replace('40', '45'), 2025), ['re:\\d+ euros']],
  [
    "a Word file's date",
    docx('Hello', { 'docProps/core.xml': '<a>1</a>' }),
    docx('Hello', { 'docProps/core.xml': '<a>2</a>' }),
  ],
  [
    "a link's token",
    offer('/a.pdf?token=1&amp;utm_source=x&amp;1767000000'),
    offer('//cdn.example/a.pdf?token=2&amp;1767000099'),
  ],
  ['the order of links', offer('/a.pdf', '/b.pdf'), offer('/b.pdf', '/a.pdf')],
  ['a link to another page', offer('/posts/7'), offer('/posts/8')],
  ["the visitor's trail", `${trail(['ash', 'elm'])}<p>Oak`, `${trail(['fir'])}<p>Oak`],
  ["a feed's own date", feed('1 May', '1 May'), feed('2 May', '1 May')],
  ['a link that is ignored', offer('/a.pdf'), offer('/b.pdf'), ['.offer']],
])('%s is no change', async ([, from, to, ignore]) => expect(await changeOf(from, to, ignore)).toBeUndefined());

test.for([
  ['a value', json('{"b":1,"a":1.234}'), json('{"a":1234,"b":1}'), '"a": 1234'],
  ['a long integer', json('{"id":12345678901234567890}'), json('{"id":12345678901234567891}'), '67891'],
  ['the order of an array', json('[1,2]'), json('[2,1]'), '2, 1'],
  ['JSON that is broken', json('{"a":1}'), json('{"a":2'), '{"a":2'],
  ["a PDF's text", pdf(FEE, 2025), pdf(FEE.replace('40', '45'), 2026), 'The fee is 45 euros.'],
  ["a PDF's picture", pdf(FEE, 2025, image('abcd')), pdf(FEE, 2025, image('dcba')), 'pictures'],
  ['a scan', pdf(PICTURE, 2025), pdf(PICTURE.replace('abcd', 'dcba'), 2025), 'not text'],
  ["a Word file's text", docx('Open on Monday'), docx('Open on Friday'), 'Open on Friday'],
  [
    "a link's file",
    offer('/old.pdf', '/2025.pdf'),
    offer('/old.pdf', '/2026.pdf'),
    'The list (https://shop.example/2026.pdf)',
  ],
  ["a download's number", offer('/download?id=5'), offer('/download?id=6'), 'id=6'],
  ["the date of a feed's item", feed('1 May', '1 May'), feed('3 May', '2 May'), '2 May'],
  ['the text beside a trail', `${trail(['ash'])}<p>Oak`, `${trail(['fir'])}<p>Yew`, 'Yew'],
  ['a box that holds more than a trail', trail(['ash'], '<h1>Oak</h1>Old'), trail(['ash'], '<h1>Oak</h1>New'), 'New'],
  ['a trail that is never closed', `${trail(['ash'], '<div>')}Old`, `${trail(['ash'], '<div>')}New`, 'New'],
])('%s is a change, and is shown', async ([, from, to, shown]) => {
  expect((await changeOf(from, to)).to).toContain(shown);
  expect((await changeOf(from, to, ['.clock'])).to).toContain(shown);
});

test('after an outage, a file is compared with its last good version, or with the sign that an earlier release kept', async () => {
  const [good, down] = [pdf(FEE, 2025), pageOf('', { status: 503 })];
  const kept = { text: signOf(readText(good).text) };
  expect(await changeOf(good, pdf(FEE, 2026), undefined, kept)).toBeUndefined();
  expect(await changeOf(down, good, undefined, kept)).toBeUndefined();
  expect(await changeOf(down, pdf(FEE.replace('40', '45'), 2026), undefined, kept)).toMatchObject({ from: null });
});
