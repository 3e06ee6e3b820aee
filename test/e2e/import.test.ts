import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { gzipped, http, record, response, sha256 } from '../archive/foreign.ts';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { itWithShared, shared } from '../support/shared.ts';
import { startSite, text } from '../support/sites.ts';

const HOME =
  '<title>Museum</title><link rel="stylesheet" href="/style?v=1"><a href="/shop/kettle#top">Kettle</a> <a href="about">About</a>';
const ABOUT = '<title>About</title><h1>About</h1><p>We have collected samovars since the flood.</p>';
const STYLE = 'body { background: url(/logo.png) }';
const PLAYLIST = '#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n0.ts\n#EXT-X-ENDLIST\n';
const kettle = (price) => `<title>Kettle</title><h1>Kettle</h1><p class="price">${price}</p><a href="/">Home</a>`;
const chunked = (bytes) =>
  Buffer.concat([Buffer.from(`${bytes.length.toString(16)}\r\n`), bytes, Buffer.from('\r\n0\r\n\r\n')]);

describe.each(KINDS)('an import on %s', (kind) => {
  const cli = useCli(kind);

  it('makes a history of old archives, from which a crawl goes on and a mirror is made', async () => {
    const site = await startSite({
      '/': HOME,
      '/about': ABOUT,
      '/shop/kettle': kettle(30),
      '/style?v=1': text(STYLE, 'text/css'),
      '/logo.png': text('PNG', 'image/png'),
    });
    const at = (path) => site.url + path;
    const revisit = (path, body, fields) =>
      record('revisit', at(path), '2021-05-05', '', { 'WARC-Payload-Digest': sha256(body), ...fields });
    const first = gzipped([
      record(
        'request',
        `<${at('')}>`,
        '2020-03-04',
        'GET / HTTP/1.1\r\nCookie: sid=secret\r\nUser-Agent: Wget\r\n\r\n',
      ),
      response(`<${at('')}>`, '2020-03-04', HOME),
      response(at('about'), '2020-03-04', ABOUT),
      response(
        at('shop/kettle'),
        '2020-03-04',
        chunked(gzipSync(kettle(10))),
        'Content-Type: text/html\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip',
      ),
      response(at('shop/kettle'), '2020-03-03', kettle(9)),
      response(at('style?v=1'), '2020-03-04', STYLE, 'Content-Type: text/css'),
      response(at('film/0.ts'), '2020-03-04', 'Pictures', 'Content-Type: text/vnd.trolltech.linguist'),
      response(at('film/all.m3u8'), '2020-03-04', PLAYLIST, 'Content-Type: text/plain'),
      response(at('serif.woff2'), '2020-03-04', 'Letters', 'Content-Type: application/octet-stream'),
    ]);
    const second = Buffer.concat([
      revisit('', HOME),
      revisit('about-us', ABOUT, { 'WARC-Refers-To-Target-URI': at('about') }),
      revisit('lost', 'in another file'),
      record('response', at('torn'), '2021-05-05', http('Torn'), { 'WARC-Block-Digest': sha256('other') }),
      response(at('shop/kettle'), '2021-05-05', kettle(20)),
    ]);
    const files = scratch({
      '2020.warc.gz': first,
      '2021.wacz': Buffer.from(zipSync({ 'archive/data.warc': second })),
      'museum.json': {
        scope: { embeds: true },
        extract: { type: 'selectors', match: '*/shop/*', fields: { name: 'h1', price: '.price' } },
      },
    });
    const get = async (path) => (await cli.ok('get', 'museum', at(path))).stdout;

    expect(await cli.rows('import', files('2020.warc.gz'), '--job', files('museum.json'))).toMatchObject([
      {
        exit: 'FINISHED',
        fetched: { pages: 3, parts: 4 },
        imported: { captures: 8, seeds: 1, from: '2020-03-03T12:00:00.000Z' },
      },
    ]);
    expect(await get('shop/kettle')).toBe(kettle(10));
    expect(await cli.rows('check', 'museum')).toMatchObject([{ url: at('logo.png'), cause: 'unimported' }]);
    const warc = gunzipSync((await cli.ok('export', 'museum', '--format', 'warc')).bytes).toString();
    for (const kept of [kettle(9), 'User-Agent: Wget', 'WARC-Date: 2020-03-04T12']) expect(warc).toContain(kept);
    expect(warc).not.toContain('sid=secret');

    const damaged = await cli.start('import', files('2021.wacz'), '--name', 'museum');
    expect([damaged.code, damaged.stderr]).toEqual([1, expect.stringContaining(`for ${at('torn')}, is damaged`)]);
    expect([await get(''), await get('about-us'), await get('about')]).toEqual([HOME, ABOUT, ABOUT]);
    const lost = (await cli.rows('check', 'museum')).filter(({ cause }) => cause === 'damaged');
    expect(lost.map(({ url }) => url).sort()).toEqual([at('lost'), at('torn')]);
    expect((await cli.rows('search', 'museum', 'samovars')).length).toBeGreaterThan(0);
    expect(site.hits).toEqual([]);

    expect((await cli.start('crawl', 'museum', '--delay', 0)).code, 'the guard refuses an imported private host').toBe(
      1,
    );
    expect(site.hits).toEqual([]);
    await cli.ok('crawl', 'museum', '--delay', 0, '--allow-private');
    const changes = await cli.rows('export', 'museum', '--format', 'changes');
    expect(changes.filter(({ fields }) => fields)).toMatchObject([{ fields: { price: { from: '20', to: '30' } } }]);
    const history = await cli.rows('export', 'museum', '--format', 'history');
    expect(history.map(({ date, price }) => `${date.slice(0, 4)} ${price}`).slice(0, 2)).toEqual([
      '2020 10',
      '2021 20',
    ]);

    await cli.ok('export', 'museum', '--format', 'mirror', '--out', files('mirror'));
    const follow = (from, pattern) =>
      resolve(dirname(from), decodeURIComponent(pattern.exec(readFileSync(from, 'utf8'))[1]));
    const home = follow(files('mirror/index.html'), /href="([^"]+)">Museum/);
    expect(follow(follow(home, /href="([^"]+)#top"/), /href="([^"]+)">Home/)).toBe(home);
    expect(readFileSync(follow(follow(home, /stylesheet" href="([^"]+\.css)"/), /url\("([^"]+)"/), 'utf8')).toBe('PNG');
    expect((await cli.start('export', 'museum', '--format', 'mirror', '--out', files())).stderr).toMatch(
      /holds other files/,
    );
  });

  if (kind === 'local')
    itWithShared('data/warc')("takes pywb's samples, with their revisits and posts", async () => {
      const files = ['example', 'dupes', 'post-test'].map((name) => shared(`data/warc/${name}.warc.gz`));
      expect((await cli.rows('import', ...files, '--name', 'samples'))[0].imported.damaged).toEqual([]);
      expect((await cli.ok('get', 'samples', 'http://example.com/?example=1')).stdout).toContain('Example Domain');
      expect((await cli.ok('export', 'samples', '--format', 'cdxj')).stdout).toContain('__wb_method=post');
      expect((await cli.rows('extract', files[0])).map(({ url }) => url)).toContain('http://example.com/?example=1');
    });
});
