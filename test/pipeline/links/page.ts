import { Document } from '../../../lib/document/document.ts';
import { findLinks } from '../../../lib/pipeline/links/index.ts';

export const PAGE = 'https://a.example/d/page?x=1';

export const headOf = (contentType, headers = {}) => ({
  status: 200,
  type: contentType.split(';')[0],
  headers: { 'content-type': [contentType], ...headers },
});

export const scan = (body, { type = 'text/html', headers = {}, embeds = true, url = PAGE, nofollow } = {}) =>
  findLinks(new Document({ url, head: headOf(type, headers), body: Buffer.from(body) }), { embeds, nofollow });

/** Links as "L /path", with the page's own origin left out. */
export const linksOf = (body, options) =>
  scan(body, options).links.map(({ hop, url }) => `${hop} ${url.replace('https://a.example', '')}`);

export const latin1 = (text) => Buffer.from(text, 'latin1');
