import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { gossamer, scorePages } from '../../bench/markdown/main.ts';
import { MANUALS, pagesOf, scoreManual } from '../../bench/markdown/manuals.ts';
import { PAGE_SETS } from '../../bench/markdown/page-sets.ts';
import { extractRecords } from '../../lib/pipeline/index.ts';
import { pageOf, pipelineOf } from '../pipeline/pages.ts';
import { itWithShared, shared } from '../support/shared.ts';

const read = (html) => gossamer(html, 'https://site.example/a/b');
const convert = (html) => read(html).markdown;
const prose = (topic) =>
  `<p>This paragraph is about ${topic}, and goes on for long enough to count as running text.</p>`;

/** A site's frame, with so many classes that the scorer is asked. */
const menu = (name) =>
  Array.from({ length: 20 }, (_, n) => `<li class="${name}-item-${n}"><a href="/${name}/${n}">Section ${n}</a>`).join(
    '',
  );
const framed = (html) =>
  `<header class="site-header"><ul>${menu('menu')}</ul></header>${html}<div class="bottom"><ul>${menu('link')}</ul><p>© 2026 Garden Press. All rights reserved.</p></div>`;

describe('a page of a site with much around its text', () => {
  const paragraphs = ['rain', 'hail', 'fog', 'frost', 'wind', 'dew'].map((topic) =>
    prose(`${topic}, which was measured at every station in the valley during the spring`),
  );
  const story = (part) =>
    convert(
      `<meta property="og:type" content="article"><title>A wet May</title>${framed(`<article><h1>A wet May</h1><div class="text">${paragraphs.toSpliced(3, 0, part).join('')}</div></article>`)}`,
    );

  test('gives its story, without the frame or the headline', () => {
    expect(story('').split('\n\n')).toEqual(paragraphs.map((html) => html.slice(3, -4)));
  });

  test('keeps tables, code and quotations, and loses teasers', () => {
    const markdown =
      story(`<table><tr><th>Month<th>Share${'<tr class="player"><td class="date">May<td class="share">40%'.repeat(3)}</table>
      <div class="social-embed"><blockquote><p>What a day it has been, and it is not over yet.</p></blockquote></div>
      <p><a href="/next">Ten more stories about the weather</a></p><div class="share">Pass it on</div>`);
    expect(markdown).toMatch(/(?:\| May \| 40% \|\n){3}[^]*What a day/);
    expect(markdown).not.toMatch(/Ten more|Pass it on/);
    expect(story('<pre>x</pre>')).toContain('```\nx\n```');
  });

  test('keeps a picture with its caption, and a footnote that stands outside the text', () => {
    const figure = '<figure><img src="g.png"><figcaption>The gauge. Photo: Ada</figcaption></figure>';
    expect(story(figure)).toMatch(/^(?=[^]*a\/g\.png)(?=[^]*The gauge\.)/);
    const note = '<footer><ol><li id="n">Or snow.</ol></footer>';
    expect(story(`${prose('sleet<sup><a href="#n">1</a></sup>')}${note}`)).toMatch(
      /sleet\[\^1\][^]*\[\^1\]: Or snow\.$/,
    );
  });

  test('gives every post of a thread, and every card of a list', () => {
    const post = (n) =>
      `<div class="comment"><a class="user" href="/u/${n}">member${n}</a><div class="message">${prose(`snow on day ${n}`)}</div></div>`;
    const thread = `<main itemtype="https://schema.org/DiscussionForumPosting"><h1>Snow</h1>${post(0)}<div class="comments">${[1, 2, 3, 4].map(post).join('')}</div></main>`;
    expect(convert(framed(thread)).match(/about snow/g)).toHaveLength(5);
    const card = (n) =>
      `<div class="card"><h2><a href="/${n}">What to do on day ${n} of the snow</a></h2>${prose(`snow on day ${n}`)}</div>`;
    expect(
      convert(framed(`<main><h1>Guides</h1>${[1, 2, 3, 4, 5].map(card).join('')}</main>`)).match(
        /What to do|about snow/g,
      ),
    ).toHaveLength(10);
  });
});

test('a plain page keeps sections whose ids also name clutter, and begins below its links', () => {
  expect(convert(`<main><div id="cookies"><h2>Cookies</h2>${prose('cookies')}</div>${prose('x').repeat(3)}`)).toContain(
    'about cookies',
  );
  expect(convert(`<p><a href="/">Start</a> | <a href="/i">Index</a></p><h1>Rain</h1>${prose('rain')}`)).toMatch(
    /^# Rain/,
  );
});

test("a generator's banner and search box are no text", () => {
  const banner = '<div id="titlearea">Kettle 1.2</div><div id="MSearchResultsWindow">Searching...</div>';
  expect(
    convert(`${banner}<div class="header"><div class="headertitle"><div class="title">Lid</div></div></div><p>Shuts.`),
  ).toBe('# Lid\n\nShuts.');
});

test('links for the keyboard are no text', () => {
  expect(convert(`<main><a href="#nav">Jump to navigation</a><a href="#q">Jump to search</a><p>Rain`)).toBe('Rain');
});

describe('what a page hides', () => {
  const around = (html) =>
    convert(
      `<nav><a href="/">Home</a></nav>${html}<footer>Made in the garden, by hand, and kept up to date every week</footer>`,
    );

  test.each([
    'style="display:none"',
    'style="visibility: hidden"',
    'style="opacity:0"',
    'hidden',
    'class="d-none"',
    'class="invisible"',
  ])('with %s is kept if it is all of the content', (hiding) => {
    expect(around(`<p>Loading…</p><div ${hiding}><h1>Rain</h1>${prose('rain')}</div>`)).toMatch(
      /# Rain\n\n.*about rain/,
    );
    expect(
      around(
        `<main><h1>Rain</h1><section ${hiding}>${prose('rain')}</section><section ${hiding}>${prose('hail')}</section></main>`,
      ),
    ).toMatch(/about rain[^]*about hail/);
    expect(around(`<div ${hiding}><div ${hiding}>Open on Sundays</div></div>`)).toBe('Open on Sundays');
  });

  test('is left out beside text that it shows, and so is a dialog', () => {
    expect(around(`${prose('rain')}<div hidden>${prose('errors')}</div>`)).not.toContain('errors');
    expect(around(`<h1>Rain</h1><div class="cookie-modal" hidden>${prose('cookies').repeat(9)}</div>`)).toBe('# Rain');
  });

  test('is kept under the question that folds it open', () => {
    expect(around(`<main>${prose('us')}<h3>Is it heated?</h3><div hidden>No.</div></main>`)).toMatch(
      /heated\?\n\nNo\.$/,
    );
  });
});

test.each([
  [
    '<title>Ownership - The Book</title><h1 class="menu-title">The Book</h1><main><h2>Ownership</h2></main>',
    'Ownership',
  ],
  ['<title>Ownership - The Book</title><h1>The Book</h1><main><h2>What it is</h2></main>', 'Ownership'],
  ['<title>start [Our wiki]</title><h1><a href="/">Our wiki</a></h1><div><h1>Start</h1></div>', 'Start'],
  ['<title>The Book: Ownership</title><main><h1>The Book: Ownership</h1></main>', 'The Book: Ownership'],
  [
    '<title>Kettle: Lid Class</title><div class="header"><div class="headertitle"><div class="title">Lid Class</div></div></div>',
    'Lid Class',
  ],
])('%s has its own title', (html, title) => expect(read(html).title).toBe(title));

describe('a page whose text is not found', () => {
  const shell = '<nav><a href="/">Home</a></nav><div id="x"></div><script src="/app.js"></script>';
  const notesOf = async (html, extract) => (await (await pipelineOf({ extract })).pass(pageOf(html), undefined)).notes;

  test('says so, and a short page does not', () => {
    expect(read(shell)).toMatchObject({
      markdown: expect.stringContaining('Home'),
      problem: expect.stringMatching(/no text/),
    });
    expect(read(`<nav><ul>${menu('a')}${menu('b')}</ul></nav>${shell}`).problem).toMatch(/no text/);
    expect(convert(menu('a').replace(/Section \d+/g, '') + menu('b').replace(/Section \d+/g, ''))).toBe('');
    const list = `${shell.repeat(3)}<h1>Folders</h1><a href="/a">json</a>`;
    expect(read(list).problem).toMatch(/no text/);
    expect(read(`<meta name="generator" content="Doxygen 1.9">${list}`).problem).toBeUndefined();
    expect(read(`${shell}<p>Closed today.`).problem).toBeUndefined();
    expect(read('<nav><a href="/1">Chapter one</a></nav>').problem).toBeUndefined();
  });

  test('is noted in a crawl that extracts articles', async () => {
    expect(await notesOf(shell, 'article')).toEqual(['text-unread']);
    expect(await notesOf(shell, 'product')).toEqual([]);
    expect(await notesOf(shell + prose('rain'), 'article')).toEqual([]);
  });
});

test('the content may be named for each site, and for a field', async () => {
  const html = '<main>Main</main><div id="own">Own <a href="/x">link</a><i>not this</i></div>';
  const recordsOf = async (extract) => (await extractRecords(await pipelineOf({ extract }), pageOf(html))).records;
  const article = { type: 'article', content: '#own', exclude: 'i', links: false };
  expect(await recordsOf(article)).toMatchObject([{ markdown: 'Own link' }]);
  expect(await recordsOf({ ...article, content: '#absent' })).toMatchObject([{ markdown: 'Main' }]);
  expect(await recordsOf({ type: 'selectors', fields: { body: { selector: '#own', as: 'markdown' } } })).toMatchObject([
    { body: 'Own [link](https://shop.example/x)*not this*' },
  ]);
});

for (const file of ['cases/markdown.mjs', 'cases/markdown-2.mjs']) {
  itWithShared(file)(`gets the awkward pages of ${file} right, plain and within a site's frame`, async () => {
    const { cases } = await import(shared(file));
    for (const [name, { html, must, mustNot }] of Object.entries(cases)) {
      for (const page of [html, html.replace(/(?<=<body>)[^]*(?=<\/body>)/, framed)]) {
        for (const wanted of must) expect.soft(convert(page), name).toMatch(wanted);
        for (const unwanted of mustNot) expect.soft(convert(page), name).not.toMatch(unwanted);
      }
    }
  });
}

for (const [name, least] of Object.entries({ wcxb: 0.825, trafilatura: 0.93, articles: 0.965 })) {
  itWithShared(`data/${name}`)(`holds its score on the held-back pages of ${name}`, async () => {
    const pages = PAGE_SETS[name].read(shared(`data/${name}`)).filter(({ isHeldBack }) => isHeldBack);
    expect((await scorePages(PAGE_SETS[name], pages, gossamer)).f1).toBeGreaterThanOrEqual(least);
  });
}

test.for(['git-doc', 'python3.11-doc'])('keeps the text, code and headings of %s', async (name, { skip }) => {
  const folder = `/usr/share/${MANUALS[name].folder}`;
  skip(!existsSync(folder), `Debian's ${name} is not installed.`);
  const { text, code, headings, foreign } = await scoreManual(pagesOf(folder, 10), MANUALS[name], gossamer);
  expect(Math.min(text, code, headings, 1 - foreign)).toBeGreaterThan(0.99);
});
