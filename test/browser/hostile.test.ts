import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { itWithBrowser as it } from '../support/browser.ts';
import { redirect, startSite } from '../support/sites.ts';
import { app, causeOf, script, useRenderer } from './rendering.ts';

const render = useRenderer({ render: 'always' });
const impatiently = useRenderer({ render: { timeout: '6s' } });

/** A server of the test's own, on an address that the guard refuses. `arrivals` are its connections and packets. */
async function startRefused(address = '127.0.0.2') {
  const arrivals = [];
  const tcp = createServer((socket) => (arrivals.push('tcp'), socket.destroy())).listen(0, address);
  const udp = createSocket('udp4', () => arrivals.push('udp')).bind(0, address);
  await Promise.all([once(tcp, 'listening'), once(udp, 'listening')]);
  onTestFinished(() => void (tcp.close(), udp.close()));
  return { arrivals, tcp: `${address}:${tcp.address().port}`, udp: `${address}:${udp.address().port}` };
}

it('lets nothing of a page reach a refused address', async () => {
  const { arrivals, tcp, udp } = await startRefused();
  const url = `http://${tcp}/`;
  const hints = ['preconnect', 'dns-prefetch', 'prefetch', 'stylesheet'].map(
    (rel) => `<link rel="${rel}" href="${url}${rel}">`,
  );
  const site = await startSite({
    '/': app(
      `fetch('${url}fetch'); fetch('/away'); navigator.sendBeacon('${url}beacon'); new EventSource('${url}events');
      new WebSocket('ws://${tcp}/'); new Worker('/worker.js'); open('${url}pop-up');
      try { new WebTransport('https://${udp}/'); } catch {}
      const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:${udp}' }, { urls: 'turn:${tcp}?transport=tcp', username: 'a', credential: 'b' }] });
      peer.createDataChannel('a');
      peer.setLocalDescription().then(() => setTimeout(link, 1500, 'done'));`,
      `${hints.join('')}<iframe src="${url}frame"></iframe><object data="${url}object"></object>
      <script type="speculationrules">{"prefetch":[{"urls":["${url}next"]}],"prerender":[{"urls":["${url}later"]}]}</script>`,
    ),
    '/away': redirect(`${url}redirect`),
    '/worker.js': script(`fetch('${url}worker'); new WebSocket('ws://${tcp}/worker');`),
  });
  const { links, missing } = await render(site.url);
  expect(links).toContain('done');
  expect(arrivals).toEqual([]);
  const refused = missing.filter(({ cause }) => cause === 'refused').map((part) => part.url);
  expect(refused).toEqual(
    expect.arrayContaining([...['fetch', 'redirect', 'frame', 'worker'].map((path) => url + path), `ws://${tcp}/`]),
  );
});

it('reads a page past its dialogs, pop-ups, downloads and service worker', async () => {
  const site = await startSite({
    '/': app(
      `alert(1); confirm(2); prompt(3); print(); history.back(); open('/to/pop-up'); onbeforeunload = () => 'Stay!';
      navigator.serviceWorker.register('/sw.js').catch(() => {});
      document.querySelector('[download]').click(); document.querySelector('[target]').click(); link('after');`,
      '<a download href="data:,x"></a><a target="_blank" href="/to/blank"></a>',
    ),
  });
  const { links, notes } = await render(site.url);
  expect(links.sort()).toEqual(['after', 'blank', 'pop-up']);
  expect(notes.sort()).toEqual(['dialog', 'download', 'pop-up', 'service-worker']);
  expect(site.paths()).toEqual(['/']);
});

it('stops a page that reloads, or asks, without end', async () => {
  const site = await startSite({
    '/reloads': app(`link('reloaded'); location.reload()`),
    '/asks': app(`link('asked'); for (let n = 0; n < 600; n++) fetch('/' + n.toString(36) + '.json')`),
  });
  expect(await render(`${site.url}reloads`)).toMatchObject({ links: ['reloaded'], notes: ['reload-loop'] });
  const { links, missing } = await render(`${site.url}asks`);
  expect(links).toEqual(['asked']);
  expect(site.paths().length).toBeLessThanOrEqual(502);
  expect(missing.length).toBeLessThanOrEqual(200);
});

it('ends a memory hog with a note, and goes on', async () => {
  const site = await startSite({
    '/hog': app(`const all = []; for (;;) all.push(new Array(1e6).fill(0.5));`),
    '/buffers': app(`link('kept'); const all = []; for (let n = 0; n < 10; n++) all.push(new ArrayBuffer(1e9));`),
    '/': app(`link('fine')`),
  });
  if (process.platform === 'linux')
    expect(await render(`${site.url}buffers`)).toMatchObject({ links: ['kept'], notes: ['out-of-memory'] });
  const hog = await render(`${site.url}hog`);
  expect([hog.html, hog.notes, causeOf(hog)]).toEqual([undefined, ['render-crash'], 'crashed']);
  expect((await render(site.url)).links).toEqual(['fine']);
});

it('ends a loop with a note, while another page of its site is read', async () => {
  const site = await startSite({ '/loop': app('for (;;);'), '/': app(`link('fine')`) });
  const [loop, fine] = await Promise.all([impatiently(`${site.url}loop`), impatiently(site.url)]);
  expect(loop).toMatchObject({ notes: ['render-timeout'], problem: 'it was not done within 6 s' });
  expect(fine.links).toEqual(['fine']);
});
