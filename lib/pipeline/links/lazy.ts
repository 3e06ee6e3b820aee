/** The `data-` attributes in which scripts keep a picture's address until it scrolls into view. */
import { manifestsIn } from '../streams/stream.ts';
import { cssReferences } from './css.ts';
import { srcsetReferences } from './values.ts';

const LOADS_A_SOURCE = new Set(['img', 'source', 'video', 'audio', 'iframe', 'script']);
const SOURCE = /[-_](?:src|original|lazy|lazyload|poster)$/;
const PICTURE = /[-_](?:src|original|lazy|bg|background|poster|image|img|thumb|thumbnail|full|large|zoom|retina)\b/;
const PICTURE_FILE = /\.(?:jpe?g|png|gif|webp|avif|svg|mp4|webm)(?:[?#]|$)/i;
/** Such attributes also hold flags, templates and JSON. */
const LOOKS_LIKE_ADDRESS = /^(?=.*[./])[^\s{}<>[\]"]+$/;

export function lazyReferences(element: string, attribute: string, written: string): string[] {
  const value = written.trim();
  const manifests = manifestsIn(/["']/.test(value) ? value : `"${value}"`);
  if (manifests.length > 0) return manifests;
  if (/(?:src|bg)set$/.test(attribute))
    return [...srcsetReferences(value)].filter((url) => LOOKS_LIKE_ADDRESS.test(url));
  if (!PICTURE.test(attribute) && !SOURCE.test(attribute)) return [];
  if (value.includes('url(')) return [...cssReferences(value)];
  const isLoaded = PICTURE_FILE.test(value) || (LOADS_A_SOURCE.has(element) && SOURCE.test(attribute));
  return isLoaded && LOOKS_LIKE_ADDRESS.test(value) ? [value] : [];
}
