/** Compression for WARC records, on whichever thread runs it. */
import { gzipSync } from 'node:zlib';

/** Of its size that a page keeps, at most. Output that fits one buffer need not be joined. */
const USUAL_SHARE = 0.35;

/** The lowest level, since compression is the largest item of a page's CPU time. */
export const gzipFast = (content: Uint8Array): Buffer =>
  gzipSync(content, { level: 1, memLevel: 9, chunkSize: Math.ceil(content.length * USUAL_SHARE) + 1024 });
