import { randomBytes } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { WARCParser } from 'warcio';
import { storedMember } from '../../lib/archive/gzip-member.ts';
import { readRecord } from '../../lib/archive/warc-reader.ts';
import { captureRecords, digestOf, spoolRecords, warcinfo } from '../../lib/archive/warc.ts';
import { bodyFrom } from '../../lib/fetch/body/body.ts';
import { CORES } from '../../lib/threads/cores.ts';
import { isWorthAThread } from '../../lib/threads/gzip-batches.ts';

const date = Date.UTC(2026, 0, 2, 3, 4, 5, 678);
const url = 'https://shop.example/kettle';
const page = Buffer.from('<p>A kettle\r\n\r\nWARC/1.1\r\n</p>'.repeat(500));

function captured({ payload: bytes = page, body, headers = '', truncated, ...rest } = {}) {
  const payload = bodyFrom(bytes);
  const response = {
    type: 'text/html',
    address: '203.0.113.7',
    requestHead: Buffer.from('GET /kettle HTTP/1.1\r\nHost: shop.example\r\n\r\n'),
    responseHead: Buffer.from(`HTTP/1.1 200 OK\r\nContent-Type: Text/HTML; charset=utf-8\r\n${headers}\r\n`, 'latin1'),
    payload,
    body: body ? bodyFrom(body) : payload,
    truncated,
  };
  return { url, date, response, digest: digestOf(payload), ...rest };
}

const capture = (options) => captureRecords(captured(options));

async function readByWarcio(...members) {
  const records = [];
  for await (const record of new WARCParser([Buffer.concat(members)])) {
    records.push({ field: (name) => record.warcHeader(name), payload: Buffer.from(await record.readFully()) });
  }
  return records;
}

describe('WARC records', () => {
  it.skipIf(CORES === 1)('are the same when a busy main thread leaves them to the pool', async () => {
    const payload = Buffer.concat([page, page]);
    while (!isWorthAThread(payload.length));
    const records = [await spoolRecords(captured({ payload })), capture({ payload })];
    const [spooled, usual] = records.map(({ response }) => String(gunzipSync(response)).replace(/<urn:uuid:.*>/g, ''));
    expect(spooled).toBe(usual);
  });

  it('digests as other WARC tools do', () => {
    expect(digestOf(bodyFrom(Buffer.alloc(0)))).toBe('sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ');
  });

  it('writes a file that warcio reads', async () => {
    const { response, request } = capture();
    const records = await readByWarcio(warcinfo({ filename: 'a.warc.gz', job: 'shop', date }), response, request);
    expect(records.map(({ field }) => field('WARC-Type'))).toEqual(['warcinfo', 'response', 'request']);
    expect(records[1].payload).toEqual(page);
    expect(records[1].field('WARC-Payload-Digest')).toBe(digestOf(bodyFrom(page)));
    expect(records[1].field('WARC-Date')).toBe('2026-01-02T03:04:05.678Z');
    expect(records[2].field('WARC-Concurrent-To')).toBe(records[1].field('WARC-Record-ID'));
    expect(response.length).toBeLessThan(page.length / 5);
  });

  it('keeps a payload in its content coding', async () => {
    const body = randomBytes(150_000);
    const payload = gzipSync(body);
    const { response } = capture({ payload, body, headers: 'Content-Encoding: gzip\r\n' });
    expect((await readByWarcio(response))[0].payload.equals(payload)).toBe(true);
    expect((await readRecord(response)).payload.bytes().equals(payload)).toBe(true);
  });

  it('writes a revisit with the head only, and the digest of the original', async () => {
    const revisit = { of: { url, date: 0, digest: 'sha1:ORIGINAL' }, profile: 'not-modified' };
    const [{ field, payload }] = await readByWarcio(capture({ revisit }).response);
    expect(payload).toHaveLength(0);
    expect(field('WARC-Profile')).toMatch(/1\.1\/revisit\/server-not-modified$/);
    expect(field('WARC-Payload-Digest')).toBe('sha1:ORIGINAL');
    expect(field('WARC-Refers-To-Date')).toBe('1970-01-01T00:00:00.000Z');
  });

  it('marks a body that was cut, and a revisit that leaves its body out', async () => {
    const revisit = { of: { url, date: 0, digest: 'sha1:ORIGINAL' }, profile: 'identical' };
    const members = [{ truncated: 'disconnect' }, { revisit }, {}].map((options) => capture(options).response);
    const records = await readByWarcio(...members);
    expect(records.map(({ field }) => field('WARC-Truncated'))).toEqual(['disconnect', 'length', null]);
  });

  it('lets no URL add a field', async () => {
    const [{ field }] = await readByWarcio(capture({ url: `${url}\r\nWARC-Truncated: length` }).response);
    expect(field('WARC-Truncated')).toBeFalsy();
    expect(field('WARC-Target-URI')).toContain('%0D%0A');
  });

  it('reads back the head, with repeated and oddly named headers', async () => {
    const { head } = await readRecord(capture({ headers: 'X-A: 1\r\nx-a: é\r\nConstructor: 3\r\n' }).response);
    expect(head).toMatchObject({ status: 200, type: 'text/html', headers: { 'x-a': ['1', 'é'], constructor: ['3'] } });
  });

  it('says so when a record is damaged', async () => {
    await expect(readRecord(capture().response.subarray(0, 100))).rejects.toThrow(/damaged/);
  });

  it.each([0, 1, 65_535, 65_536, 131_070])('stores %i bytes as valid gzip', (size) => {
    const content = randomBytes(size);
    expect(gunzipSync(storedMember(content)).equals(content)).toBe(true);
  });
});
