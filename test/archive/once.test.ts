import { expect, test } from 'vitest';
import { chooseLeftOut } from '../../lib/exports/corpus/once.ts';
import { signsOf } from '../../lib/exports/corpus/signs.ts';
import { convertPage } from '../../lib/markdown/index.ts';
import { pageOf } from '../pipeline/pages.ts';

const SITE = 'https://wiki.example';
const NOINDEX = '<meta name="robots" content="noindex">';
const canonical = (path) => `<link rel="canonical" href="${path}">`;
const prose = (subject, count = 8) =>
  Array.from(
    { length: count },
    (_, at) => `<p>Here is fact ${at} about ${subject}, told at such a length that it counts as running text.</p>`,
  ).join('');
const page = (title, body = prose(title), head = '') =>
  `<title>${title}</title>${head}<main><h1>${title}</h1>${body}</main>`;
const DOCUMENTS = { '/': page('Home'), '/rain': page('Rain'), '/snow': page('Snow'), '/wind': page('Wind') };

/** What is left out of a site, each with its original or its reason. Both orders of the pages must give the same. */
async function leftOutOf(site, records = {}) {
  const pages = [];
  for (const [path, html] of Object.entries(site)) {
    const url = SITE + path;
    const { marks, ...converted } = await convertPage(pageOf(html, { url }));
    const { signs, lines } = signsOf({ page: converted, marks, robots: [marks.robots ?? ''] });
    pages.push({ ...signs, lines, url, isSeed: path === '/', records: records[path] });
  }
  const chosen = chooseLeftOut(pages, ({ lines }) => lines);
  expect(chooseLeftOut(pages.toReversed(), ({ lines }) => lines)).toEqual(chosen);
  return Object.fromEntries(
    [...chosen.values()].map(({ url, reason, original = reason }) => [
      url.slice(SITE.length),
      original.replace(SITE, ''),
    ]),
  );
}

const COPIES_AND_VIEWS = {
  '/index.html': [page('Home'), '/'],
  '/a': [page('Rain'), '/rain'],
  '/sale/snow': [page('Snow', `${prose('Snow')}<p>Seen by 12.</p>`, canonical('/snow')), '/snow'],
  '/print/wind': [page('Wind', `${prose('Wind')}<p>Printed today.</p>`), '/wind'],
  '/all': [page('All', ['Rain', 'Snow', 'Wind'].map((name) => `<h2>${name}</h2>${prose(name)}`).join('')), 'copy'],
  '/rain?action=history': [page('Rain: history', prose('edits of rain')), 'view'],
  '/w.php?title=Snow&action=history': [page('Snow: history', prose('edits of snow')), 'view'],
  '/rain?rev=17': [page('Rain', prose('rain as it was')), 'view'],
  '/rain?sort=date': [page('Rain', '<a href="/snow">Snow</a>'), 'view'],
  '/rain/history': [page('Rain', '<a href="/rain/diff/2">Compare revisions</a>'), 'view'],
  '/Special:RecentChanges': [page('Recent changes', '<a href="/rain">Rain</a>'), 'view'],
  '/genindex.html': [page('Index', '<a href="/rain">Rain and hail</a>'), 'view'],
  '/login': [page('Log in', '<form><input type="password"></form>'), 'view'],
};
const column = (at) => Object.fromEntries(Object.entries(COPIES_AND_VIEWS).map(([path, row]) => [path, row[at]]));

test('copies and tool views are left out', async () => {
  expect(await leftOutOf({ ...DOCUMENTS, '/rain': page('Rain', undefined, canonical('/rain')), ...column(0) })).toEqual(
    column(1),
  );
});

test("a generator's listings are views only beside the pages that they list", async () => {
  const paths = [
    '/lid_8h',
    '/lid_8h_source',
    '/class_lid',
    '/class_lid-members',
    '/pot_8h_source',
    '/board',
    '/board-members',
  ];
  expect(await leftOutOf(Object.fromEntries(paths.map((path) => [`${path}.html`, page(path)])))).toEqual({
    '/lid_8h_source.html': 'view',
    '/class_lid-members.html': 'view',
  });
});

test('a site that marks every page noindex keeps its documents, and loses its views', async () => {
  const site = { ...DOCUMENTS, '/note': page('Note', 'Short.'), '/rain?do=revisions': page('Rain', 'By Ann') };
  const marked = Object.fromEntries(Object.entries(site).map(([path, html]) => [path, NOINDEX + html]));
  expect(await leftOutOf({ ...marked, '/login': page('Log in', '<form><input></form>') })).toEqual({
    '/rain?do=revisions': 'view',
    '/login': 'view',
  });
});

test('elsewhere noindex leaves out what is no document', async () => {
  const site = {
    ...DOCUMENTS,
    '/thanks': page('Thanks', 'We have your message.', NOINDEX),
    '/tag/wet': page('Wet', undefined, NOINDEX),
    '/draft': page('Draft', undefined, NOINDEX),
    '/just-edited': page('Hail', 'Hard.', NOINDEX + canonical('/just-edited')),
  };
  expect(await leftOutOf(site)).toEqual({ '/thanks': 'view', '/tag/wet': 'view' });
});

test('one sign alone leaves nothing out', async () => {
  const site = {
    ...DOCUMENTS,
    '/?view=history': page('Home', prose('our founders')),
    '/shop.php?action=info&id=5': page('Gauge', 'Copper, 20 cm'),
    '/story?oldid=1': page('Sleet'),
    '/story?oldid=2': page('Drizzle'),
    '/board.php?idx=7': page('A question', 'Does it rust?'),
    '/hail?print=1': page('Hail'),
    '/rain/history': page('History of rain'),
    '/snow/history': page('Snow', '<table><tr><td>1987<td>40 cm</table>'),
    '/search': page('Search', `${prose('searching')}<form><input></form>`),
    '/fog': page('Fog', undefined, canonical('/')),
    '/rain?page=2': page('Rain', prose('more rain'), canonical('/rain')),
    '/v2/wind': page('Wind', `${prose('Wind')}<p>Now 5 m.</p>`),
    '/kettle': '<title>Kettle</title><p>Sold out.',
    '/teapot': '<title>Teapot</title><p>Sold out.',
    '/snow?colour=red': page('Snow', undefined, canonical('/snow')),
  };
  expect(await leftOutOf(site, { '/snow': 'white', '/snow?colour=red': 'red' })).toEqual({});
});

test('of two pages that name each other as canonical, one stays', async () => {
  const twin = (own, other) => page('Dew', `${prose('Dew')}<p>${own}</p>`, canonical(other));
  expect(await leftOutOf({ '/a': twin('A', '/b'), '/b': twin('B', '/a') })).toEqual({ '/b': '/a' });
});
