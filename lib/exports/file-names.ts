import { unescape } from 'node:querystring';

const WINDOWS_DEVICE = /^(?=(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?:\.|$))/i;

/** One part of a URL, as a name that is safe on every file system. It has at most 200 bytes. */
export function safeName(part: string): string {
  const short = [...unescape(part).replace(/[^\p{L}\p{N}._-]+/gu, '_')].slice(0, 50).join('');
  return short.replace(/^\.|\.$/g, '_').replace(WINDOWS_DEVICE, '_') || '_';
}
