/** Fingerprints of what a PDF or an Office file holds beside its text. Dates, ids and the order of parts are left out. */
import { crc32 } from 'node:zlib';
import { fingerprint } from './identity.ts';

export interface FileParts {
  pictures: string;
  /** Everything that is drawn, for a file whose text could not be read. */
  all: string;
}

interface Part {
  isPicture: boolean;
  checksum: number;
}

const PDF_METADATA = /\/Type\s*\/(?:Metadata|XRef|ObjStm)\b/;
const ZIP_METADATA = /^(?:docProps\/|meta\.xml$|settings\.xml$|Thumbnails\/)|\.opf$/;
const PICTURE_NAME = /\.(?:png|jpe?g|gif|bmp|tiff?|webp|[ew]mf)$/i;
const LONGEST_DICTIONARY = 2000;

/** An encrypted file's streams differ at each saving, so only their lengths count. */
function* streamsOf(pdf: Buffer): Generator<Part> {
  const isEncrypted = pdf.includes('/Encrypt');
  for (let from = 0; ;) {
    const start = pdf.indexOf('stream', from);
    if (start < 0) return;
    const before = pdf.toString('latin1', Math.max(from, start - LONGEST_DICTIONARY), start);
    from = start + 1;
    if (!before.trimEnd().endsWith('>>')) continue;
    const end = pdf.indexOf('endstream', from);
    if (end < 0) return;
    from = end + 'endstream'.length;
    const dictionary = before.slice(Math.max(0, before.lastIndexOf('obj')));
    if (PDF_METADATA.test(dictionary)) continue;
    yield {
      isPicture: /\/Subtype\s*\/Image/.test(dictionary),
      checksum: isEncrypted ? end - start : crc32(pdf.subarray(start, end)),
    };
  }
}

/** A ZIP's directory has each part's checksum, so nothing is unpacked. */
function* entriesOf(zip: Buffer): Generator<Part> {
  const end = zip.lastIndexOf('PK\x05\x06', undefined, 'latin1');
  let at = end >= 0 && end + 20 <= zip.length ? zip.readUInt32LE(end + 16) : zip.length;
  while (at + 46 <= zip.length && zip.readUInt32LE(at) === 0x02014b50) {
    const name = zip.toString('latin1', at + 46, at + 46 + zip.readUInt16LE(at + 28));
    if (!ZIP_METADATA.test(name)) yield { isPicture: PICTURE_NAME.test(name), checksum: zip.readUInt32LE(at + 16) };
    at += 46 + name.length + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
}

export function partsOf(body: Buffer, kind: 'pdf' | 'office'): FileParts {
  const parts = [...(kind === 'pdf' ? streamsOf(body) : entriesOf(body))];
  const signOf = (some: Part[]): string =>
    fingerprint([...new Set(some.map(({ checksum }) => checksum))].sort((a, b) => a - b).join());
  return {
    pictures: signOf(parts.filter(({ isPicture }) => isPicture)),
    all: parts.length > 0 ? signOf(parts) : fingerprint(body),
  };
}
