/** The one reading of Content-Type, for the fetcher, the archive and the valves alike. */
import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { LRUCache } from 'lru-cache';

export interface ContentType {
  /** The media type in lower case, without parameters. It is empty if none was given. */
  type: string;
  /** The encoding that the header names, by its lower-case name in the Encoding Standard. */
  charset?: string;
}

const LIST_ENTRY = /(?:"[^"]*"|[^,])+/g;
const MEDIA_TYPE = /^[ \t"']*([\w.+-]+\/[\w.+-]+)/;
const CHARSET = /charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;"',][^\s;,]*))/i;

export function charsetIn(text: string | undefined): string | undefined {
  const label = CHARSET.exec(text ?? '')?.slice(1);
  return normalizeEncoding(label?.join('') ?? '') ?? undefined;
}

/** A crawl meets the same few headers again and again. */
const parsed = new LRUCache<string, ContentType>({
  max: 100,
  maxSize: 100_000,
  sizeCalculation: (_, key) => key.length + 1,
});

export function parseContentType(values: string[] = []): ContentType {
  const key = values.join('\n');
  const known = parsed.get(key);
  if (known) return known;
  const contentType = lastTypeIn(values);
  parsed.set(key, contentType);
  return contentType;
}

/** Of several types a browser takes the last that is well formed, with the last charset that was given for that type. */
function lastTypeIn(values: string[]): ContentType {
  let type = '';
  let charset: string | undefined;
  for (const entry of values.flatMap((value) => value.match(LIST_ENTRY) ?? [])) {
    const named = MEDIA_TYPE.exec(entry)?.[1]!.toLowerCase() ?? type;
    charset = charsetIn(entry) ?? (named === type || type === '' ? charset : undefined);
    type = named;
  }
  return { type, charset };
}
