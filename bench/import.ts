/** Time and peak memory of importing one WARC file of 2 GB, of pages, pictures and a film. */
import { randomBytes, randomUUID } from 'node:crypto';
import { createWriteStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip, gzipSync } from 'node:zlib';
import { inScratch, measure } from './measure.ts';
import type { Bench } from './trial.ts';

const [PAGES, PICTURE_BYTES, FILM_MEGABYTES] = [20_000, 72_000, 500];
const END = Buffer.from('\r\n\r\n');

function headOf(path: string, type: string, bytes: number): Buffer {
  const http = `HTTP/1.1 200 OK\r\nContent-Type: ${type}\r\nContent-Length: ${bytes}\r\n\r\n`;
  const fields = [
    'WARC/1.0',
    'WARC-Type: response',
    `WARC-Record-ID: <urn:uuid:${randomUUID()}>`,
    `WARC-Target-URI: https://museum.example${path}`,
    'WARC-Date: 2024-05-01T12:00:00Z',
    `Content-Length: ${http.length + bytes}`,
  ];
  return Buffer.from(`${fields.join('\r\n')}\r\n\r\n${http}`);
}

const memberOf = (path: string, type: string, body: Buffer): Buffer =>
  gzipSync(Buffer.concat([headOf(path, type, body.length), body, END]), { level: 0 });

function* pagesWithPictures(count: number): Generator<Buffer> {
  for (let page = 0; page < count; page++) {
    const links = Array.from({ length: 20 }, (_, at) => `<a href="/${(page + at) % count}">Exhibit</a>`);
    const words = randomBytes(2000).toString('hex').replace(/.{7}/g, '$& ');
    const html = `<title>Exhibit ${page}</title><img src="/${page}.jpg"><p>${words}</p>${links.join(' ')}`;
    yield memberOf(`/${page}`, 'text/html', Buffer.from(html));
    yield memberOf(`/${page}.jpg`, 'image/jpeg', randomBytes(PICTURE_BYTES));
  }
}

function* film(megabytes: number): Generator<Buffer> {
  yield headOf('/film.mp4', 'video/mp4', megabytes * 1e6);
  for (let done = 0; done < megabytes; done++) yield randomBytes(1e6);
  yield END;
}

export const importing = ({ cli, scale }: Bench): Promise<(string | number)[][]> =>
  inScratch(async (folder) => {
    const [file, pages] = [join(folder, 'old.warc.gz'), Math.ceil(PAGES * scale)];
    await pipeline(pagesWithPictures(pages), createWriteStream(file));
    const appending = createWriteStream(file, { flags: 'a' });
    await pipeline(film(Math.ceil(FILM_MEGABYTES * scale)), createGzip({ level: 0 }), appending);
    const words = ['import', file, '--name', 'museum', '--json', '--data', join(folder, 'data')];
    const { cpuMs, peakMb, stdout } = await measure([...cli, ...words]);
    const { fetched } = JSON.parse(stdout) as { fetched: { pages: number; parts: number } };
    if (fetched.pages !== pages || fetched.parts !== pages + 1) throw new Error(`The import lacks URLs: ${stdout}`);
    return [
      ['file, MB', 'CPU s', 'peak MB'],
      [statSync(file).size / 1e6, cpuMs / 1000, peakMb],
    ];
  });
