/** Where the files of a ZIP lie. A WARC file in it is read in place, and again from any offset after damage. */
import type { Body } from '../fetch/body/body.ts';
import { codeOf } from '../errors.ts';

export interface ZipEntry {
  name: string;
  start: number;
  /** As it is packed. */
  size: number;
  isDeflated: boolean;
}

type Zip = Pick<Body, 'size' | 'bytes'>;

const LONGEST_TRAILER = 66_000;
const LARGEST_DIRECTORY = 50_000_000;
const IN_ZIP64 = 0xffffffff;

function directoryOf(zip: Zip): Buffer | undefined {
  const tail = zip.bytes(Math.max(0, zip.size - LONGEST_TRAILER));
  const end = tail.lastIndexOf('PK\x05\x06', undefined, 'latin1');
  if (end < 0) return undefined;
  let [size, start] = [tail.readUInt32LE(end + 12), tail.readUInt32LE(end + 16)];
  if (tail.toString('latin1', end - 20, end - 16) === 'PK\x06\x07') {
    const at = Number(tail.readBigUInt64LE(end - 12));
    const wide = zip.bytes(at, at + 56);
    [size, start] = [Number(wide.readBigUInt64LE(40)), Number(wide.readBigUInt64LE(48))];
  }
  return size <= LARGEST_DIRECTORY ? zip.bytes(start, start + size) : undefined;
}

/** The figures that do not fit in four bytes stand in an extra field, in this order. */
function widened(figures: number[], extra: Buffer): number[] {
  let at = 0;
  while (at < extra.length && extra.readUInt16LE(at) !== 1) at += 4 + extra.readUInt16LE(at + 2);
  at -= 4;
  return figures.map((figure) => (figure === IN_ZIP64 ? Number(extra.readBigUInt64LE((at += 8))) : figure));
}

/** Returns `undefined` if the table of contents is missing or damaged. */
export function zipEntries(zip: Zip): ZipEntry[] | undefined {
  try {
    const entries: ZipEntry[] = [];
    let rest = directoryOf(zip);
    while (rest?.toString('latin1', 0, 4) === 'PK\x01\x02') {
      const line: Buffer = rest;
      const nameEnd = 46 + line.readUInt16LE(28);
      const extraEnd = nameEnd + line.readUInt16LE(30);
      const [, size, offset] = widened(
        [24, 20, 42].map((at) => line.readUInt32LE(at)),
        line.subarray(nameEnd, extraEnd),
      );
      const header = zip.bytes(offset, offset! + 30);
      const start = offset! + 30 + header.readUInt16LE(26) + header.readUInt16LE(28);
      entries.push({
        name: line.toString('utf8', 46, nameEnd),
        start,
        size: size!,
        isDeflated: line.readUInt16LE(10) === 8,
      });
      rest = line.subarray(extraEnd + line.readUInt16LE(32));
    }
    return rest?.length === 0 ? entries : undefined;
  } catch (error) {
    if (/^ERR_(?:OUT_OF_RANGE|BUFFER_OUT_OF_BOUNDS)$/.test(codeOf(error))) return undefined;
    throw error;
  }
}
