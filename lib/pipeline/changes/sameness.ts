/** Which differences are only another spelling of the same thing. */
import type { Value } from '../records.ts';

const URL_WITH_QUERY = /(https?:\/\/[^\s?"'<>()]{1,2000})\?([^\s#"'<>()]*)/g;
const IMAGE_PATH = /\.(?:avif|gif|jpe?g|png|svg|webp)$/i;
const VOLATILE_PARAMETER =
  /^(?:_|cb|cache\w*|nocache|rand|ts|timestamp|\w*token|_?csrf\w*|_?(?:wp)?nonce|sig(?:nature)?|expires|x-amz-.*|utm_.*|sid|\w*sess(?:ion)?_?id)(?:=|$)/i;
const IMAGE_VERSION = /^(?:(?:v|t|ver|version|rev|time|hash)=|[\da-f]+$)/i;
const AMOUNT = /(?<![\w.,])([1-9]\d{0,2}(?:[,.' ]\d{3}){1,6}|\d+)(?:[.,](\d{1,2}))?(?![.,]?\d)/g;
const VERBATIM = new Set(['sku', 'mpn', 'id', 'version']);

function steadyUrl(path: string, query: string, isImage: boolean): string {
  if (IMAGE_PATH.test(path)) return path;
  const kept = query
    .split(/&(?:amp;)?/)
    .filter((part) => !VOLATILE_PARAMETER.test(part) && !(isImage && IMAGE_VERSION.test(part)));
  return kept.length > 0 ? `${path}?${kept.join('&')}` : path;
}

function steadyAmount(_written: string, whole: string, cents = ''): string {
  const fraction = cents.replace(/0+$/, '');
  return whole.replace(/\D/g, '') + (fraction && `.${fraction}`);
}

/** A text whose URLs have lost their tokens and cache-busters. */
export const withSteadyUrls = (text: string, isImage = false): string =>
  text.replace(URL_WITH_QUERY, (_url, path: string, query: string) => steadyUrl(path, query, isImage));

export const steadyText = (text: string, isImage = false): string =>
  withSteadyUrls(text.normalize('NFC').replace(/\s{2,}|[^\S ]/g, ' '), isImage)
    .replace(AMOUNT, steadyAmount)
    .replace(/ ?(\p{Sc}) ?/gu, '$1')
    .trim();

/** Two values of a field are the same if this gives the same for both. */
export function steady(field: string, value: Value | undefined): string {
  if (value === undefined || value === null) return '';
  if (Array.isArray(value)) return JSON.stringify(value.map((entry) => steady(field, entry)));
  if (typeof value === 'object') {
    const names = Object.keys(value).sort();
    return JSON.stringify(names.map((name) => [name, steady(name, value[name])]));
  }
  if (field === 'gtin') return String(value).replace(/^0+/, '');
  if (typeof value !== 'string' || VERBATIM.has(field)) return String(value).trim();
  return steadyText(value, /image|photo|picture|thumb/i.test(field));
}
