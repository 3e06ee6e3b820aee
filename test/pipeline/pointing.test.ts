import { describe, expect, it } from 'vitest';
import { Document } from '../../lib/document/document.ts';
import { parseHtml } from '../../lib/document/tree.ts';
import { jobSchema } from '../../lib/job/schema.ts';
import { extract } from '../../lib/operations/extract.ts';
import { previewOf } from '../../lib/operations/pointing/preview.ts';
import { extractorOf, picksOf, writePicks } from '../../lib/operations/pointing/settings.ts';
import { proposeLists, withList } from '../../lib/pipeline/pointing/lists.ts';
import { isStable, writtenStartOf } from '../../lib/pipeline/pointing/names.ts';
import { noPicks } from '../../lib/pipeline/pointing/picks.ts';
import { point } from '../../lib/pipeline/pointing/point.ts';

const URL = 'https://shop.example/list';
const NAMES = ['Copper kettle', 'Stoneware mug', 'Linen apron', 'Oak tray', 'Iron pan'];
const each = (make, names = NAMES) => names.map(make).join('');
const MENU = `<nav><ul>${each((_, at) => `<li><a href="/c/${at}">Department number ${at}</a></li>`, Array(30).fill())}</ul></nav>`;

const documentOf = (html, url = URL) =>
  new Document({
    url,
    head: { status: 200, type: 'text/html', headers: {} },
    body: Buffer.from(html),
    fetchedAt: 0,
    run: 1,
  });

/** Takes the first proposal, and then clicks the elements that have `data-click`, which no selector may use. */
function picked(html, tool = 'column') {
  const $ = parseHtml(html);
  const clicked = $('[data-click]').removeAttr('data-click').toArray();
  const [best] = proposeLists($).proposals;
  let picks = best ? withList($, URL, noPicks(), best.each) : noPicks();
  if (clicked.length > 0 && tool === 'column') picks.columns = [];
  for (const element of clicked) {
    const pointed = point($, URL, picks, tool, element);
    if (pointed.refusal) return pointed;
    picks = pointed.picks;
  }
  return picks;
}

const rowsOf = async (html, picks, mode = 'list') =>
  (await extract(html, JSON.parse(JSON.stringify(extractorOf({ mode, picks }))), { url: URL })).map(
    ({ url, type, ...fields }) => fields,
  );
const valuesOf = async (html, picks = picked(html)) =>
  (await rowsOf(html, { ...picks, columns: [...picks.columns, { name: 'all', rule: {} }] })).map(
    (row) => row[picks.columns[0].name],
  );

describe('class names', () => {
  it.each(
    'css-1x2y3z css-abcdef sc-bdVaJa kXyZab hUyqAM jsx-2947163892 svelte-1k2j3h _3xk9a x1lliihq a8Pemb Card_title__a1B2c Card_title__price post-817 qzxvbn kb'.split(
      ' ',
    ),
  )('does not trust %s', (name) => expect(isStable(name)).toBe(false));

  it.each(
    'price product-card card__title product_card__title ProductCard jobTitle btn s-item__price pay 価格'.split(' '),
  )('trusts %s', (name) => expect(isStable(name)).toBe(true));

  it('keeps what a person wrote before a hash', () =>
    expect(
      ['Card_title__a1B2c', '_price_1x2y3_12', 'Tile__Name-sc-1f2g3h-0', 'css-1x2y3z', 'post-81723'].map(
        writtenStartOf,
      ),
    ).toEqual(['Card_title__', '_price_', 'Tile__Name-sc-', undefined, undefined]));
});

describe('the proposed list', () => {
  it('is the cards and not the longer menu, with their title, price and link', async () => {
    const html = `${MENU}<div class="grid">${each(
      (name, at) =>
        `<div class="card ${at ? 'instock' : 'first featured'} post-${at}">${at === 3 ? '' : '<img src="a.png">'}<h3><a href="/p/${at}">${name}</a></h3><span class="price">£${at + 1}.50</span></div>`,
    )}</div>`;
    const picks = picked(html);
    expect(picks.each).toBe('div.card');
    expect(await rowsOf(html, picks)).toEqual(
      NAMES.map((title, at) => ({ title, price: at + 1.5, link: `https://shop.example/p/${at}` })),
    );
  });

  it('spans the rows of a grid, and leaves out the same cards in a sidebar', async () => {
    const card = (name) => `<div class="card"><a href="/${name}">${name}</a><p>A good thing to have</p></div>`;
    const html = `<main><div class="row">${each(card, NAMES.slice(0, 3))}</div><div class="row">${each(card, NAMES.slice(3))}</div></main><aside>${each(card, ['Seen', 'Before'])}</aside>`;
    expect(await valuesOf(html)).toEqual(NAMES);
  });

  it('is a table without its head, whose columns take their heads’ names', async () => {
    const html = `<table><tr><th>Item</th><th>Shelf mark</th></tr>${each((name, at) => `<tr><td>${name}</td><td ${at === 1 ? 'data-click' : ''}>00${at}</td></tr>`)}</table>`;
    expect(await rowsOf(html, picked(html))).toEqual(NAMES.map((_, at) => ({ shelf_mark: `00${at}` })));
  });

  it('has a title that tells the items apart', async () =>
    expect(
      await valuesOf(each((name, at) => `<article><h3>Sold out</h3><a href="/${at}">${name}</a></article>`)),
    ).toEqual(NAMES));

  it('is none on a page of prose', () =>
    expect(
      proposeLists(
        parseHtml(`${MENU}<h1>News</h1>${each((name) => `<p>${name} is a thing of which much can be said.</p>`)}`),
      ).isListing,
    ).toBe(false));
});

describe('a column', () => {
  it('outlasts a new build of a page whose every class is generated', async () => {
    const build = ([list, card, badge, price, maker]) =>
      `${MENU}<div class="${list}">${each(
        (name, at) =>
          `<div class="${card}"><h2><a href="/p/${at}">${name}</a></h2>${at % 2 ? `<span class="${badge}">New</span>` : ''}<span class="${price}" ${at ? '' : 'data-click'}>$${at + 10}</span><p class="${maker}">Maker</p></div>`,
      )}</div>`;
    const picks = picked(build(['css-1a2b3c', 'sc-bdVaJa kXyZab', 'hUyqAM', '_3xk9a', 'x1lliihq']));
    expect(await valuesOf(build(['css-9z8y7x', 'sc-gzVnrw bWqLpt', 'fTrkZx', '_9pq1b', 'x6ikm8r']), picks)).toEqual([
      10, 11, 12, 13, 14,
    ]);
  });

  it.each([
    ['<del><span class="amount">$99</span></del><ins><span class="amount">$2</span></ins>'],
    ['<span class="amount old">$99</span><span class="amount">$2</span>'],
  ])('takes the present price of an item that has %s', async (reduced) => {
    const html = `<ul>${each((name, at) => `<li class="item"><h2>${name}</h2><p>${at === 2 ? reduced : `<span class="amount" ${at ? '' : 'data-click'}>$${at}</span>`}</p></li>`)}</ul>`;
    expect(await valuesOf(html)).toEqual([0, 1, 2, 3, 4]);
  });

  it('stays empty where an item lacks it, and takes no neighbour’s value', async () => {
    const html = each(
      (name, at) =>
        `<article><h2>${name}</h2><dl>${at === 2 ? '' : `<dt>Colour</dt><dd ${at ? '' : 'data-click'}>red</dd>`}<dt>Size</dt><dd>large</dd></dl></article>`,
    );
    expect(picked(html).columns[0].name).toBe('colour');
    expect(await valuesOf(html)).toEqual(['red', 'red', undefined, 'red', 'red']);
  });

  it('is text where a price would lose a value, and whole where the page cuts it short', async () => {
    const html = each(
      (name, at) =>
        `<article><a href="/${at}" title="${name}" ${at ? '' : 'data-click'}>${name.slice(0, 5)}...</a><b class="pay" ${at ? '' : 'data-click'}>${at === 1 ? 'Ask us' : '$5'}</b></article>`,
    );
    expect(Object.values((await rowsOf(html, picked(html)))[1])).toEqual(['Stoneware mug', 'Ask us']);
  });

  it.each(['$12<sup>99</sup>', '<b>$12</b><sup>99</sup>', '<b>$12</b><sup>.99</sup>'])(
    'is all of the price %s',
    async (price) => {
      const html = each((name) => `<article><h2>${name}</h2><p>${price}</p></article>`);
      expect((await rowsOf(html, picked(html)))[0]).toMatchObject({ price: 12.99 });
    },
  );

  it('is the class that draws an item’s stars, and refused for an icon that says nothing', async () => {
    const pageWith = (stars) =>
      each(
        (name, at) =>
          `<article><h2>${name}</h2><p class="rating ${stars[at % 2]}"><i class="star" ${at ? '' : 'data-click'}></i></p><p>Good</p></article>`,
      );
    expect((await valuesOf(pageWith(['one', 'four']))).slice(0, 2)).toEqual(['rating one', 'rating four']);
    expect(picked(pageWith(['', ''])).refusal).toMatch(/shows no text/);
  });

  it('is refused outside the items', () =>
    expect(
      picked(`<h1 data-click>Shop</h1>${each((name) => `<article><h2>${name}</h2><p>Good</p></article>`)}`).refusal,
    ).toMatch(/outside the marked items/));
});

describe('the next page', () => {
  const link = (to, text, more = '') => `<a href="?p=${to}" ${more}>${text}</a>`;
  const numbers = (page, current) =>
    each(
      (own) => (own === page ? current : `<li>${link(own, own, own === page + 1 ? 'data-click' : '')}</li>`),
      [1, 2, 3],
    );

  it.each(
    Object.entries({
      words: (page) =>
        (page > 1 ? link(page - 1, 'Back', 'class="btn"') : '') +
        (page < 3 ? link(page + 1, 'Next »', 'class="btn" data-click') : ''),
      'a label': (page) =>
        (page > 1 ? link(page - 1, '<svg/>') : '') +
        (page < 3 ? link(page + 1, '<svg/>', 'aria-label="Next page" data-click') : ''),
      'a marked number': (page) => `<ul>${numbers(page, `<li class="active">${link(page, page)}</li>`)}</ul>`,
      'a number without a link': (page) => `<ul>${numbers(page, `<li>${page}</li>`)}</ul>`,
    }),
  )('is found by %s on every page, until the list ends', async (_, pager) => {
    const pageAt = (page) =>
      `<ul>${each((name) => `<li class="item"><a href="/${page}/${name}">Next » ${name} ${page}</a><p>Good</p></li>`)}</ul><div class="css-1a2b3c">${pager(page)}</div>`;
    const find = (url) => ({ page: documentOf(pageAt(Number(url.at(-1))), url) });
    const preview = await previewOf(
      {},
      { mode: 'list', picks: picked(pageAt(1), 'next') },
      documentOf(pageAt(1)),
      find,
    );
    expect(preview).toMatchObject({
      goesOn: false,
      problems: [],
      pages: [URL, `${URL}?p=2`, `${URL}?p=3`].map((url) => ({ url, rows: 5 })),
    });
  });

  it('is a button for a browser to press, where there is no link', () =>
    expect(
      picked(
        `${each((name) => `<article><h2>${name}</h2><p>Good</p></article>`)}<button class="load-more"><b data-click>More</b></button>`,
        'next',
      ).more,
    ).toBe('button.load-more'));
});

describe('a watched part', () => {
  it('is found again when its state, its place and the generated classes change', async () => {
    const picks = picked(
      '<div class="css-1a2b3c"><p class="sold-out stock" data-click>Sold out</p><table><tr><th>Doors</th><td data-click>19:00</td></tr></table></div>',
      'region',
    );
    const later =
      '<p>A banner</p><div class="css-9z8y7x"><p class="in-stock stock">On sale</p><table><tr><th>Support</th><td>None</td></tr><tr><th>Doors</th><td>20:00</td></tr></table></div>';
    expect(await rowsOf(later, picks, 'watch')).toEqual([{ text: 'On sale', text_2: '20:00' }]);
  });

  it.each([
    ['<b class="count" data-click>N</b> looking', 'a figure that the part has elsewhere too'],
    ['<div class="count" data-click><p>N</p><p>looking</p></div>', 'several blocks'],
  ])('changes by itself until %s is ignored: %s', async (counter) => {
    const pageWith = (count, price) => `<div id="offer"><p>${price} euros</p>${counter.replace('N', count)}</div>`;
    const differences = async (ignored, later) => {
      const picks = { ...noPicks(), regions: [{ name: 'text', rule: { selector: '#offer' } }], ignored };
      return (
        await previewOf({}, { mode: 'watch', picks }, documentOf(pageWith(3, 30)), () => ({ page: documentOf(later) }))
      ).differences.length;
    };
    const { ignored } = picked(pageWith(3, 30), 'ignored');
    expect([
      await differences([], pageWith(4, 30)),
      await differences(ignored, pageWith(4, 30)),
      await differences(ignored, pageWith(4, 40)),
    ]).toEqual([1, 0, 1]);
  });
});

it('changes only what was picked in a job that exists', () => {
  const selectors = {
    type: 'selectors',
    name: 'book',
    match: '*/list*',
    each: 'li',
    key: 'isbn',
    fields: { isbn: { attribute: 'data-isbn' }, title: 'h3' },
  };
  const written = {
    extract: ['product', selectors],
    paginate: { cursor: '$.next', into: 'after' },
    render: 'auto',
    changes: { ignore: 're:\\d+ views' },
  };
  const [before, job] = [structuredClone(written), jobSchema.parse(written)];
  const picks = picksOf(job, URL);
  writePicks(written, job, {
    url: URL,
    mode: 'list',
    renders: true,
    picks: { ...picks, columns: [...picks.columns, { name: 'year', rule: { selector: 'time' } }] },
  });
  expect(written).toEqual({
    ...before,
    extract: ['product', { ...selectors, fields: { ...selectors.fields, year: 'time' } }],
  });
});
