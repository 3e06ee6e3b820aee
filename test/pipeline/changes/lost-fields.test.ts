import { isDeepStrictEqual } from 'node:util';
import { expect, it } from 'vitest';
import { Document } from '../../../lib/document/document.ts';
import { jobSchema } from '../../../lib/job/schema.ts';
import { createPipeline } from '../../../lib/pipeline/index.ts';

const FIELDS = {
  name: '.name',
  note: '.note',
  link: { selector: 'a.more', as: 'url' },
  price: { selector: '.price', as: 'price' },
  was: { selector: '.was', as: 'price' },
  stocked: { selector: '.stocked', as: 'boolean' },
  featured: { attribute: 'data-featured', as: 'boolean' },
};
const card = (n) =>
  `<li><b class=name>Pot ${n}</b> <p class=note>Glazed</p> <a class=more href=p${n}>More</a> <u class=price>1.${n}99,50</u> <s class=was>2.${n}00</s> <i class=stocked>In stock</i></li>`;

/** What the second version of a page comes to. */
async function after(cards, edit) {
  const pipeline = await createPipeline(
    jobSchema.parse({ extract: { type: 'selectors', each: 'li', fields: FIELDS } }),
  );
  const head = { status: 200, type: 'text/html', headers: {} };
  const pageOf = (html) =>
    new Document({ url: 'https://a.example/', head, body: Buffer.from(html), fetchedAt: 1, run: 1 });
  const html = `<nav>Glazed</nav>${Array.from({ length: cards }, (_, n) => card(n + 1)).join('')}`;
  const first = await pipeline.pass(pageOf(html), undefined);
  const second = await pipeline.pass(pageOf(edit(html)), first.pageState, async () => pageOf(html));
  return { ...second, isKept: isDeepStrictEqual(second.pageState, first.pageState) };
}

it.for([1, 2, 5].flatMap((cards) => ['name', 'note', 'more', 'price', 'was', '\\w+'].map((name) => [name, cards])))(
  'keeps the last good values when the class %s is renamed on %i cards',
  async ([name, cards]) => {
    const found = await after(cards, (html) => html.replace(new RegExp(`class=${name}`, 'g'), '$&-2'));
    expect(found).toMatchObject({ changes: [], isKept: true, lostFields: expect.any(Array) });
  },
);

it('keeps a flag that several cards lose while their text stays', async () => {
  expect(await after(3, (html) => html.replaceAll('=stocked', '=ok'))).toMatchObject({
    changes: [],
    lostFields: ['stocked'],
  });
});

it.for([
  ['a note that is taken off', 1, (html) => html.replace('<p class=note>Glazed</p>', ''), 'note'],
  ['the end of a sale', 3, (html) => html.replace(/<u class=price>[^/]*\/u> <s class=was>/g, '<s class=price>'), 'was'],
  ['everything selling out', 3, (html) => html.replaceAll('<i class=stocked>In stock', '<i>Sold out'), 'stocked'],
])('reports %s', async ([, cards, edit, field]) => {
  const { changes, lostFields } = await after(cards, edit);
  expect(lostFields).toBeUndefined();
  expect(changes.map(({ fields }) => field in fields)).toEqual(Array(cards).fill(true));
});
