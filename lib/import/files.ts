/** The files that an import is given: WARC files, and WACZ files with others inside. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { Readable } from 'node:stream';
import { createInflateRaw } from 'node:zlib';
import { codeOf, GossamerError, messageOf } from '../errors.ts';
import { type Body, chunksOf } from '../fetch/body/body.ts';
import { TemporaryFile } from '../fetch/body/temporary-file.ts';
import { zipEntries, type ZipEntry } from './zip.ts';

/** Bytes that can be read at any place. */
export type Source = Pick<Body, 'size' | 'bytes'> & { name: string };

export interface ArchiveFiles {
  warcs: Source[];
  /** The lists of pages of the WACZ files. */
  pageLists: Source[];
  /** What is wrong with the containers, a sentence each. */
  faults: string[];
  close(): void;
}

const DEEPEST_WACZ = 2;
/** WARC files shrink by far less than this. */
const MOST_GROWTH = 200;

export const partOf = (source: Source, name: string, start: number, size: number): Source => ({
  name,
  size,
  bytes: (from = 0, to = size) => source.bytes(start + from, start + Math.min(to, size)),
});

function fileAt(path: string, closers: (() => void)[]): Source {
  try {
    const descriptor = openSync(path, 'r');
    closers.push(() => closeSync(descriptor));
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error('it is a folder or a pipe');
    const { size } = stats;
    function bytes(start = 0, end = size): Buffer {
      const content = Buffer.allocUnsafe(Math.max(0, Math.min(end, size) - start));
      return content.subarray(0, content.length && readSync(descriptor, content, 0, content.length, start));
    }
    return { name: path, size, bytes };
  } catch (cause) {
    throw new GossamerError('BAD_FILE', `Cannot read ${path} (${messageOf(cause)}). Give WARC or WACZ files.`, {
      cause,
    });
  }
}

export async function openArchives(paths: string[]): Promise<ArchiveFiles> {
  const closers: (() => void)[] = [];
  const files: ArchiveFiles = {
    warcs: [],
    pageLists: [],
    faults: [],
    close: () => closers.splice(0).forEach((close) => close()),
  };

  async function unpacked(zip: Source, { name, start, size, isDeflated }: ZipEntry): Promise<Source> {
    const packed = partOf(zip, `${zip.name}/${name}`, start, size);
    if (!isDeflated) return packed;
    const file = new TemporaryFile();
    closers.push(() => file.close());
    try {
      for await (const chunk of Readable.from(chunksOf(packed)).pipe(createInflateRaw())) {
        file.append(chunk);
        if (file.size > MOST_GROWTH * size + 100_000_000)
          throw new GossamerError('BAD_FILE', `${packed.name} unpacks to over ${MOST_GROWTH} times its size.`);
      }
    } catch (error) {
      if (!codeOf(error).startsWith('Z_')) throw error;
      files.faults.push(`${packed.name} is damaged, and only its start can be unpacked.`);
    }
    return { name: packed.name, size: file.size, bytes: (from, to) => file.bytes(from, to) };
  }

  async function add(source: Source, depth: number): Promise<void> {
    if (source.bytes(0, 4).toString('latin1') !== 'PK\x03\x04') return void files.warcs.push(source);
    const entries = zipEntries(source);
    if (!entries) {
      files.faults.push(`${source.name} has lost its table of contents, so it was searched for records.`);
      return void files.warcs.push(source);
    }
    for (const entry of entries) {
      if (/\.warc(?:\.gz)?$/i.test(entry.name)) files.warcs.push(await unpacked(source, entry));
      else if (entry.name === 'pages/pages.jsonl') files.pageLists.push(await unpacked(source, entry));
      else if (/\.wacz$/i.test(entry.name) && depth < DEEPEST_WACZ) await add(await unpacked(source, entry), depth + 1);
    }
  }

  try {
    for (const path of new Set(paths)) {
      const { length } = files.warcs;
      await add(fileAt(path, closers), 1);
      if (files.warcs.length === length)
        throw new GossamerError('BAD_FILE', `${path} is a ZIP file that holds no WARC file.`);
    }
  } catch (error) {
    files.close();
    throw error;
  }
  return files;
}
