import { describe, expect } from 'vitest';
import { submitForm } from '../../lib/browser/form.ts';
import { cookiesIn } from '../../lib/browser/parts/cookie-store.ts';
import { createJar } from '../../lib/fetch/cookies.ts';
import { jobSchema } from '../../lib/job/schema.ts';
import { itWithBrowser as it } from '../support/browser.ts';
import { redirect, startSite, text } from '../support/sites.ts';
import { app, clientFor, json, script, useRenderer } from './rendering.ts';

const render = useRenderer({ render: { click: 'button.more' }, scope: { exclude: '*/excluded' } });
const renderApp = async (source, markup, routes) =>
  render((await startSite({ '/': app(source, markup), ...routes })).url);
const count = (site, path) => site.paths().filter((asked) => asked.startsWith(path)).length;

describe('a page is done', () => {
  it('after its timers, fetches, modules, workers and frames', async () => {
    const { links, notes } = await renderApp(
      `setTimeout(async () => link(await (await fetch('/slow')).json()), 300);
      import('/module.js').then(({ name }) => link(name));
      new Worker('/worker.js').onmessage = ({ data }) => link(data);
      const request = new XMLHttpRequest();
      request.onload = () => requestAnimationFrame(() => link(request.response));
      request.open('GET', '/moved');
      request.send();`,
      '<iframe src="/frame"></iframe>',
      {
        '/slow': { ...json('slow'), wait: 300 },
        '/module.js': script(`export { name } from './name.js';`),
        '/name.js': script(`export const name = 'module';`),
        '/worker.js': script(`fetch('/for-worker').then((r) => r.json()).then(postMessage);`),
        '/for-worker': json('worker'),
        '/moved': redirect('/there'),
        '/there': text('redirected'),
        '/frame': app(`setTimeout(() => link('framed'), 200)`),
      },
    );
    expect(links).toEqual(expect.arrayContaining(['slow', 'module', 'worker', 'redirected', 'framed']));
    expect(notes).toEqual([]);
  });

  it('though it polls, ticks and animates for ever', async () => {
    const site = await startSite({
      '/': app(`link('steady');
        setInterval(() => fetch('/poll?' + Date.now()), 100);
        (function tick() { document.title = Date.now(); setTimeout(tick, 250); })();
        (function draw() { requestAnimationFrame(draw); })();`),
      '*': json('nothing new'),
    });
    expect(await render(site.url)).toMatchObject({ links: ['steady'], notes: [] });
    expect(count(site, '/poll')).toBeLessThan(60);
  });

  it('after a countdown and a transition, though it has replaced Promise', async () => {
    const { links } = await renderApp(
      `window.Promise = class {};
      let left = 4;
      const countdown = setInterval(() => --left || (clearInterval(countdown), (fading.style.opacity = 1)), 1000);
      fading.ontransitionend = () => link('shown');
      link('passing');
      document.querySelector('a').remove();`,
      '<p id="fading" style="opacity:0;transition:opacity .2s">Wait for it, as the count goes down from four to none.</p>',
    );
    expect(links).toEqual(['shown', 'passing']);
  });

  it('after work in slices, a store and a late write, though it has a class named Node', async () => {
    const { links, notes } = await renderApp(
      `class Node {}
      const { port1, port2 } = new MessageChannel();
      let slices = 0;
      port1.onmessage = async () => {
        for (const began = Date.now(); Date.now() - began < 3; );
        if (++slices < 60) return port2.postMessage(0);
        const cache = await caches.open('names');
        await cache.add('/name');
        document.write('<a href="/' + 'to/' + (await (await cache.match('/name')).json()) + '">Written</a>');
      };
      onload = () => port2.postMessage(0);`,
      '',
      { '/name': json('stored') },
    );
    expect([links, notes]).toEqual([['stored'], []]);
  });

  it('after it has asked about one item after another, and got the same answer for each', async () => {
    const source = `(async () => { for (let n = 0; n < 55; n++) if (await (await fetch('/stock?id=' + n)).json()) link(n); })()`;
    expect((await renderApp(source, '', { '*': json(true) })).links).toHaveLength(55);
  });

  it('once a poll has brought what the page was waiting for', async () => {
    const source = `const poll = setInterval(async () => {
      const state = await (await fetch('/state')).json();
      if (state) clearInterval(poll), link(state); }, 100);`;
    const { links } = await renderApp(source, '', { '/state': ({ nth }) => json(nth > 5 && 'ready') });
    expect(links).toContain('ready');
  });
});

describe('more of a page comes', () => {
  it('by scrolling an inner box, whose links stay though its rows are recycled', async () => {
    const { links } = await renderApp(
      `const draw = () => {
        rows.style.top = box.scrollTop + 'px';
        rows.innerHTML = '';
        for (let row = 0; row < 3; row++) link(Math.floor(box.scrollTop / 100) + row, rows);
      };
      box.addEventListener('scroll', draw);
      draw();`,
      `<div id="box" style="height:300px;overflow:auto;position:relative">
        <div style="height:1000px"></div><div id="rows" style="position:absolute"></div></div>`,
    );
    expect(links.sort()).toEqual([...'0123456789']);
  });

  it('by bringing an observed element into view, and by pressing "load more"', async () => {
    const { links } = await renderApp(
      `let [scrolled, pressed] = [0, 0];
      new IntersectionObserver(async ([{ isIntersecting }]) => {
        if (!isIntersecting || scrolled === 3) return;
        link(await (await fetch('/next/' + ++scrolled)).json());
        show('<div style="height:1500px"></div>');
      }).observe(end);
      document.querySelector('.more').onclick = ({ target }) => setTimeout(() => {
        link('pressed' + ++pressed);
        target.hidden = pressed === 4;
      }, 30);`,
      '<p id="end">End</p><button class="more">More</button>',
      { '*': ({ path }) => json(`scrolled${path.at(-1)}`) },
    );
    expect(links).toEqual(expect.arrayContaining(['scrolled3', 'pressed4']));
    expect(links).toHaveLength(7);
  });
});

describe('what is read', () => {
  it('comes after a banner that holds it back is declined, and a row is scrolled sideways in a shadow root', async () => {
    const { links } = await renderApp(
      `const row = card.attachShadow({ mode: 'open' }).appendChild(document.createElement('div'));
      row.style = 'width:300px;height:100px;overflow-x:auto';
      yes.onclick = () => link('accepted');
      no.onclick = () => {
        row.innerHTML = '<p style="width:800px"><a href="/' + 'to/0">Next</a>';
        row.onscroll = () => {
          for (const name of ['passing', row.scrollLeft === 500 ? 'end' : '0']) row.querySelector('a').href = '/to/' + name;
        };
      };`,
      `<div id="card"></div>
      <div style="position:fixed">We use cookies. <button id="yes">Accept</button><button id="no">Reject</button></div>`,
    );
    expect(links.sort()).toEqual(['0', 'end', 'passing']);
  });

  it("is fetched again if it keeps reloading for its server's cookie", async () => {
    const site = await startSite({
      '/': app(`fetch('/token').then(() => location.reload())`),
      '/token': { headers: { 'set-cookie': 'pass=1; HttpOnly' } },
    });
    expect(await render(site.url)).toMatchObject({ location: site.url, cookieChanged: true });
  });

  it('has the text and links of shadow roots, open or closed, in place', async () => {
    const { text, links } = await renderApp(
      `const root = card.attachShadow({ mode: 'closed' });
      root.innerHTML = '<h1>Kettle</h1><slot></slot><div></div>';
      link('inside', root.lastChild);`,
      '<div id="card"><p>boils water</p></div>',
    );
    expect([text, links]).toEqual(['Kettle boils water inside', ['inside']]);
  });

  it("has no consent banner, be it a vendor's or the site's own, and keeps a recipe for cookies", async () => {
    const { text } = await renderApp(
      `show('<div id="onetrust-consent-sdk">We value your privacy <button>Accept all</button></div>');
      show('<div style="position:fixed;bottom:0" class="cookie-bar">This site uses cookies. <button>OK</button></div>');`,
      '<div class="cookie-recipe">Allow the cookies to cool.</div>',
    );
    expect(text).toBe('Allow the cookies to cool.');
  });

  it('is where a script redirects to, which is not fetched', async () => {
    const site = await startSite({ '/': app(`setTimeout(() => location.assign('/new'), 50)`) });
    expect((await render(site.url)).location).toBe(`${site.url}new`);
    expect(site.paths()).toEqual(['/']);
  });

  it("owes nothing to the storage of the tab's last page", async () => {
    const site = await startSite({
      '*': app(
        `show(localStorage.seen + ' ' + sessionStorage.seen + ' ' + (name || undefined)); name = localStorage.seen = sessionStorage.seen = 1`,
      ),
    });
    for (const path of ['a', 'b']) expect((await render(site.url + path)).text).toBe('undefined undefined undefined');
  });
});

describe("a page's requests", () => {
  it('are refused where they would act or are forbidden, each with its reason', async () => {
    const site = await startSite({
      '/robots.txt': text('User-agent: *\nDisallow: /private'),
      '/': app(
        `for (const method of ['PUT', 'DELETE']) fetch('/item?' + method, { method });
        for (const path of ['/private', '/excluded', '/logout', '/gone']) fetch(path);
        fetch('/graphql', { method: 'POST', body: '{"query":"mutation { buy }"}' });
        navigator.sendBeacon('/stats');
        document.forms[0].submit();
        fetch('/search', { method: 'POST', body: 'kettle' }).then((r) => r.text()).then(link);`,
        '<form action="/order" method="post"></form><img src="/photo.png"><video src="/film.mp4"></video>',
      ),
      '/search': text('found'),
    });
    const { missing, links } = await render(site.url);
    expect(site.paths().sort()).toEqual(['/', '/gone', '/search']);
    expect(links).toEqual(['found']);
    const reasons = Object.fromEntries(
      missing.map(({ url, cause, reason }) => [url.replace(site.url, ''), `${cause}: ${reason}`]),
    );
    expect(reasons).toMatchObject({
      'item?PUT': expect.stringMatching(/^refused.*PUT/),
      private: 'refused: robots.txt forbids it',
      excluded: expect.stringContaining('scope.exclude'),
      logout: expect.stringContaining('logs out'),
      graphql: expect.stringContaining('mutation'),
      order: expect.stringContaining('submits a form'),
      gone: 'failed: the server answered 404',
    });
  });

  it('go four at a time, and once for a file that pages share unless it is no-store', async () => {
    let [open, most] = [0, 0];
    const slow = async ({ response }) => {
      most = Math.max(most, ++open);
      response.on('close', () => open--);
      return { ...json(1), wait: 150 };
    };
    const page = app(
      `for (const name of 'abcdefghij') fetch('/data/' + name); fetch('/fresh');`,
      '<script src="/shared.js"></script>',
    );
    const fresh = { headers: { 'cache-control': 'no-store' } };
    const site = await startSite({ '/1': page, '/2': page, '/shared.js': script(''), '/fresh': fresh, '*': slow });
    for (const path of '12') await render(site.url + path);
    expect([count(site, '/shared.js'), count(site, '/data'), count(site, '/fresh')]).toEqual([1, 10, 2]);
    expect(most).toBeGreaterThan(1);
    expect(most).toBeLessThanOrEqual(4);
  });

  it('share one jar with the fetcher, of which scripts see no HttpOnly cookie and other sites none', async () => {
    const other = await startSite({ '*': text('') }, '127.0.0.10');
    const site = await startSite({
      '/': app(
        `show(document.cookie); document.cookie = 'mine=3'; fetch('/api'); fetch('${other.url}', { credentials: 'include' })`,
      ),
      '/api': { headers: { 'set-cookie': 'late=4' } },
    });
    const jar = createJar();
    jar.accept(site.url, ['open=1', 'secret=2; HttpOnly'], Date.now());
    jar.accept(other.url, ['theirs=5'], Date.now());
    expect((await render(site.url, { cookies: cookiesIn(jar) })).text).toBe('open=1');
    expect(site.hits.at(-1).headers.cookie).toBe('open=1; secret=2; mine=3');
    expect(jar.header(site.url, Date.now())).toBe('open=1; secret=2; mine=3; late=4');
    expect(other.hits.map(({ headers }) => headers.cookie)).toEqual([undefined, undefined]);
  });
});

describe('a job', () => {
  const steps = [{ fill: '#zip', with: 10115 }, { select: '#store', with: 'North' }, { click: '#go' }];
  const withSteps = useRenderer({ render: { steps, waitFor: '.price', screenshot: true } });

  it('takes its steps, waits for its selector, and gets a screenshot', async () => {
    const fields =
      '<input id="zip" name="zip"><select id="store" name="store"><option>South<option value="n">North</select>';
    const site = await startSite({
      '/': `<form action="/offer">${fields}<button id="go">Go</button></form>`,
      '/offer?zip=10115&store=n': app(
        `setTimeout(() => show('<p class="price">12.50'), 5001)`,
        '<img src="/photo.png">',
      ),
    });
    const { text, screenshot } = await withSteps(site.url);
    expect(text).toBe('12.50');
    expect(screenshot.toString('latin1', 1, 4)).toBe('PNG');
    expect(site.paths()).toContain('/photo.png');
  });

  it('logs in through a form that a script makes', async () => {
    const site = await startSite({
      '/login': app(`show('<input name="user"><input type="password" id="pass"><button>Log in</button>');
        document.querySelector('button').onclick = async () => {
          await fetch('/session?' + document.querySelector('[name=user]').value + ':' + pass.value, { method: 'PUT' });
          localStorage.token = 'abc';
          location.assign('/home');
        };`),
      '/session?ann:s3cret': { headers: { 'set-cookie': 'session=1; HttpOnly' } },
      '/home': ({ headers }) => `<p>Welcome, ${headers.cookie}`,
    });
    const jar = createJar();
    const client = clientFor(jobSchema.parse({}));
    const form = {
      url: `${site.url}login`,
      fields: { user: 'ann', pass: 's3cret' },
      send: client.fetch,
      cookies: cookiesIn(jar),
    };
    const done = await submitForm(form).finally(client.close);
    expect(done).toEqual({
      url: `${site.url}home`,
      html: expect.stringContaining('Welcome, session=1'),
      storage: { local: { token: 'abc' }, session: {} },
      steps: [['user', 'pass']],
    });
    expect(jar.header(site.url, Date.now())).toBe('session=1');
  });
});
