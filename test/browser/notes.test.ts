import { expect } from 'vitest';
import { itWithBrowser as it } from '../support/browser.ts';
import { startSite } from '../support/sites.ts';
import { app, causeOf, useRenderer } from './rendering.ts';

const render = useRenderer({
  render: {
    timeout: '9s',
    match: ['*/steps/*'],
    steps: [{ select: '#store', with: 'Mitte' }],
    waitFor: '.ready',
    click: ['button.more'],
  },
});

const TEXT = '<p>Here is enough text for a page that has something of its own to say to its readers.</p>';
const READY = '<p class="ready">Ready</p>';
const tall = (text) => `show('<p style="height:900px">' + ${text})`;

/** A page that gets each note, and the cause of what it then lacks. */
const PAGES = {
  'wait-timeout': ['unrendered', app('', TEXT), 'steps/'],
  'still-growing': ['unrendered', app(`let n = 0; setInterval(() => show('<p>row ' + n++), 100)`, TEXT)],
  'render-timeout': ['unrendered', app(`link('early'); setTimeout(() => { for (;;); }, 100)`)],
  unanswered: ['unrendered', app(`fetch('/never')`, TEXT)],
  'scroll-limit': ['unrendered', app(`let n = 0; ${tall('n++')}; ${tall('n++')}; onscroll = () => ${tall('n++')}`)],
  'click-limit': ['unrendered', app('', `<button class="more" onclick="show('<p>more')">More</button>`)],
  'step-failed': ['unrendered', app('', `<select id="store"><option>Nord</select>${READY}`), 'steps/'],
  'step-skipped': [undefined, app('', READY), 'steps/'],
  'too-many-missing-parts': ['page-limit', app(`for (let n = 0; n < 120; n++) fetch('/' + n.toString(36) + '.json')`)],
  'render-error': ['unrendered', { body: TEXT, headers: { 'content-type': 'application/zip' } }],
  'consent-hidden': [
    undefined,
    app('', `${TEXT}<div id="cookie-banner" style="position:fixed">We use cookies. <button>Accept</button></div>`),
  ],
  dialog: [undefined, app(`alert('Hello')`, TEXT)],
  'pop-up': [undefined, app(`open('/other')`, TEXT)],
  download: [undefined, app(`file.click()`, '<a id="file" href="/file" download>File</a>')],
  'service-worker': [undefined, app(`navigator.serviceWorker.register('/worker.js').catch(() => {})`, TEXT)],
  'reload-loop': [undefined, app('location.reload()', TEXT)],
  ...(process.platform === 'linux' && {
    'out-of-memory': ['crashed', app('const all = []; for (let n = 0; n < 10; n++) all.push(new ArrayBuffer(1e9))')],
  }),
};

it('notes what a page did, and names the page where that left it unfinished', async () => {
  const site = await startSite({ '/never': () => new Promise(() => {}) });
  await Promise.all(
    Object.entries(PAGES).map(async ([note, [cause, page, folder = '']]) => {
      site.routes[`/${folder}${note}`] = page;
      const rendering = await render(site.url + folder + note);
      expect.soft(rendering.notes, note).toContain(note);
      expect.soft(causeOf(rendering), note).toBe(cause);
      if (note === 'render-timeout') expect.soft(rendering.links, 'what it showed before its loop').toEqual(['early']);
    }),
  );
});

it('notes render-aborted for a page that the crawl gives up', async () => {
  const stopping = new AbortController();
  const site = await startSite({ '/': app(`fetch('/stop')`), '/stop': () => stopping.abort() });
  const rendering = await render(site.url, { signal: stopping.signal });
  expect([rendering.notes, causeOf(rendering)]).toEqual([['render-aborted'], 'unrendered']);
});

it('takes a fresh tab, and notes no render-stale-tab, after a page that will not leave', async () => {
  const site = await startSite({ '/stays': app('onpagehide = () => { for (;;); }'), '/': app(`link('fine')`) });
  await render(`${site.url}stays`);
  const rendering = await render(site.url);
  expect([rendering.links, rendering.notes, causeOf(rendering)]).toEqual([['fine'], [], undefined]);
});
