/** A renderer without a store, and small apps for it. */
import { afterAll } from 'vitest';
import { verdictOf } from '../../lib/archive/verdict.ts';
import { openRenderer } from '../../lib/browser/renderer.ts';
import { createClient } from '../../lib/fetch/client.ts';
import { parseJob } from '../../lib/job/file.ts';
import { Document } from '../../lib/document/document.ts';
import { visibleText } from '../../lib/document/visible-text.ts';
import { findLinks } from '../../lib/pipeline/links/index.ts';
import { text } from '../support/sites.ts';

export const script = (source) => text(source, 'text/javascript');
export const json = (value) => text(JSON.stringify(value), 'application/json');

/** A page whose script can `show` markup, or add a `link` to `/to/NAME`. */
export const app = (source, markup = '') => `<!doctype html><title>App</title><div id="app"></div>${markup}<script>
  const show = (html, within = document.getElementById('app')) => within.insertAdjacentHTML('beforeend', html);
  const link = (name, within) => show('<p><a href="/' + 'to/' + name + '">' + name + '</a>', within);
  ${source}</script>`;

/** The guard lets it reach only this address, so that a test can set up a refused one beside it. */
export const ALLOWED = '127.0.0.1';

export function clientFor(job) {
  return createClient({
    job,
    allowsPrivate: ({ hostname }) => hostname.startsWith(ALLOWED),
    isSeedOrigin: () => false,
  });
}

/** Returns a function that fetches a URL and renders it, in one browser for the suite. */
export function useRenderer(written) {
  const { job } = parseJob({ seeds: 'https://example.com/', ...written }, { name: 'test', folder: '.' });
  const client = clientFor(job);
  let renderer;
  afterAll(() => Promise.all([renderer?.close(), client.close()]));

  return async (url, more = {}) => {
    const response = await client.fetch({ url });
    const page = { ...response, body: response.body.bytes() };
    const rendering = await (renderer ??= openRenderer(job)).render({ url, page, send: client.fetch, ...more });
    const head = { status: 200, type: 'text/html', headers: {} };
    const document = new Document({ url, head, body: Buffer.from(rendering.html ?? ''), fetchedAt: 0, run: 1 });
    const links = findLinks(document, { embeds: false }).links.map((link) => link.url.replace(/^.*\/to\//, ''));
    return { ...rendering, links, text: visibleText(document).text };
  };
}

/** Why `check` would list a page that was rendered so. */
export const causeOf = ({ notes, problem }) =>
  verdictOf({ disposition: 'succeeded', code: 200, answer: { status: 200 }, notes, renderProblem: problem }).lack
    ?.cause;
