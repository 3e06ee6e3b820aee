import { describe, expect } from 'vitest';
import { itWithBrowser as it } from '../support/browser.ts';
import { redirect, startSite } from '../support/sites.ts';
import { app, causeOf, useRenderer } from './rendering.ts';

const render = useRenderer({ render: { click: '.next' } });
const renderApp = async (source, markup) => render((await startSite({ '/': app(source, markup) })).url);
const numbers = (count) => Array.from({ length: count }, (_, n) => n);
const itemsIn = ({ text }) => Array.from(text.matchAll(/Item (\d+)/g), ([, n]) => Number(n));

describe('a list that keeps only the rows in view gives each row once, in order', () => {
  const BOX = `<div id="box" style="height:300px;overflow:auto;position:relative">
    <div style="height:1800px"></div><div id="rows"></div></div><p id="count"></p>`;
  const DRAW = {
    'if it draws them anew': `rows.innerHTML = shown.map((n) => '<div style="position:absolute;top:' + n * 30 + 'px">' +
      '<div>Item ' + n + '</div><div>In stock</div></div>').join('')`,
    'if it reuses their elements': `while (rows.children.length < 12) show('<div class="row"></div>', rows);
      for (const n of shown) rows.children[n % 12].textContent = 'Item ' + n`,
  };
  for (const [how, draw] of Object.entries(DRAW))
    it(how, async () => {
      const source = `(box.onscroll = () => {
        const first = Math.min(48, Math.floor(box.scrollTop / 30));
        const shown = Array.from({ length: 12 }, (_, n) => first + n);
        count.textContent = 'From ' + first;
        ${draw} })()`;
      const rendering = await renderApp(source, BOX);
      expect(itemsIn(rendering)).toEqual(numbers(60));
      expect(rendering.html).not.toMatch(/data-gossamer-(list|kept)|From 0/);
    });
});

it('keeps no earlier state of cards that are filled in or updated as they come into view', async () => {
  const cards = numbers(8).map(
    (n) => `<li style="height:400px"><b>Item ${n}</b> <i>${n % 2 ? 'Loading…' : '0.00'}</i>`,
  );
  const source = `const seen = new IntersectionObserver((all) => all.forEach(({ target, isIntersecting }) => {
      if (isIntersecting) target.querySelector('i').textContent = '9.99'; }));
    document.querySelectorAll('li').forEach((card) => seen.observe(card))`;
  const { text } = await renderApp(source, `<ul>${cards.join('')}</ul>`);
  expect(text).toBe(
    numbers(8)
      .map((n) => `Item ${n} 9.99`)
      .join(' '),
  );
});

it('shows the empty marker at the end of a box, wherever the box lies', async () => {
  const source = `let n = 0;
    new IntersectionObserver(([{ isIntersecting }]) => {
      if (isIntersecting && n < 3) link(n++, rows), show('<div style="height:500.4px"></div>', rows);
    }).observe(end)`;
  const box = `<div style="height:200px;overflow:auto"><div id="rows"><div style="height:700.4px"></div></div><div id="end"></div></div>`;
  for (const markup of [box, `${box}<div style="height:4000px"></div>`])
    expect((await renderApp(source, markup)).links).toEqual(['0', '1', '2']);
});

describe('a "Next" that replaces the rows gives all of them', () => {
  const rowsOf = (page) =>
    numbers(3)
      .map((n) => `<tr><td>${n + 1}</td><td>Item ${page * 3 + n}</td><td>Open</td></tr>`)
      .join('');

  it('by a script that makes the table and the button anew, and comes round to the start', async () => {
    const source = `const pages = ${JSON.stringify(numbers(4).map(rowsOf))};
      (window.turn = (page) => (document.getElementById('app').innerHTML = '<table><tr><th>Name</th></tr>' + pages[page] +
        '</table><p>Page ' + page + '</p><button class="next" onclick="turn(' + (page + 1) % 4 + ')">Next</button>'))(0)`;
    const rendering = await renderApp(source);
    expect([itemsIn(rendering), rendering.notes]).toEqual([numbers(12), []]);
    expect(rendering.html.match(/<table><tbody/g)).toHaveLength(1);
  });

  const grid = (
    page,
  ) => `<form method="post" action="list.aspx"><input type="hidden" name="__VIEWSTATE" value="${page}">
    <script>function __doPostBack() { document.forms[0].submit(); }</script>
    <table><tr><td><a href="/to/${page}">Menu</a></td></tr><tr><td><table><tr><th>Name</th></tr>${rowsOf(page)}
    <tr><td>${page < 2 ? `<a class="next" href="javascript:__doPostBack('grid','Page$Next')">Next</a>` : 'End'}</td></tr>
    </table></td></tr></table></form>`;

  it('by a postback, whose failure is named', async () => {
    let page = 0;
    const site = await startSite({
      '/list.aspx': ({ response }) =>
        response.req.method === 'GET' ? grid(0) : ++page === 1 ? grid(1) : redirect('/last', 303),
      '/last': grid(2),
    });
    const rendering = await render(`${site.url}list.aspx`);
    expect([itemsIn(rendering), rendering.links.sort(), rendering.notes]).toEqual([numbers(9), ['0', '1', '2'], []]);

    site.routes['/last'] = { status: 500 };
    page = 0;
    const cut = await render(`${site.url}list.aspx`);
    expect([itemsIn(cut), causeOf(cut)]).toEqual([numbers(6), 'unrendered']);
  });

  it('but posts no form that would change something', async () => {
    const site = await startSite({
      '/': app('', '<form method="post"><button class="next">Add to cart</button></form>'),
    });
    expect((await render(site.url)).notes).toEqual(['click-failed']);
    expect(site.paths()).toEqual(['/']);
  });
});

it('finds where buttons, rows and menus lead, and sends nothing that they ask for', async () => {
  const site = await startSite({
    '/': app(
      `const go = (name) => (location.href = '/to/' + name);
      row.addEventListener('click', () => go('row'));
      document.addEventListener('click', ({ target }) => target.id === 'route' && history.pushState(0, '', '/to/' + 'route'));
      menu.onchange = () => go(menu.value);
      like.onclick = () => { new Image().src = '/liked'; fetch('/liked', { method: 'POST' }); like.remove(); document.forms[0].submit(); };`,
      `<p id="row">Row</p><button id="route">Open</button><a href="javascript:go('link')">Link</a><button id="like">Heart</button>
      <button onclick="go('deleted')">Delete all</button><button onclick="confirm('Sure?') && go('sure')">Tidy</button>
      <select id="menu"><option>now<option>then</select><form method="post" action="/to/posted"></form>`,
    ),
  });
  const { links, text, notes, missing } = await render(site.url);
  expect(links.sort()).toEqual(['link', 'route', 'row', 'then']);
  expect([site.paths(), notes, missing]).toEqual([['/'], [], []]);
  expect(text).toContain('Heart');
});
