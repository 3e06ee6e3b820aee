/** WARC records as other tools write them. */
import { createHash, randomUUID } from 'node:crypto';
import { gzipSync } from 'node:zlib';

export const sha256 = (content) => `sha256:${createHash('sha256').update(content).digest('hex')}`;

export function record(type, url, date, block, fields = {}) {
  const all = {
    'WARC-Type': type,
    'WARC-Record-ID': `<urn:uuid:${randomUUID()}>`,
    'WARC-Target-URI': url,
    'WARC-Date': `${date}T12:00:00Z`,
    'WARC-Block-Digest': sha256(block),
    'Content-Length': Buffer.byteLength(block),
    ...fields,
  };
  const header = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.concat([`WARC/1.0\r\n${header.join('')}\r\n`, block, '\r\n\r\n'].map((part) => Buffer.from(part)));
}

export const http = (body, head = 'Content-Type: text/html') =>
  Buffer.concat([Buffer.from(`HTTP/1.1 200 OK\r\n${head}\r\n\r\n`), Buffer.from(body)]);

export const response = (url, date, body, head) =>
  record('response', url, date, http(body, head), { 'WARC-Payload-Digest': sha256(body) });

export const gzipped = (records) => Buffer.concat(records.map((one) => gzipSync(one)));
