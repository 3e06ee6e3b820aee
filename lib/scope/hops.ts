/** Hop paths: a letter for each step from the seed. */

const KEPT_LETTERS = 50;

const isLink = (hop: string | undefined): boolean => hop === 'L' || hop === 'M';

/**
 * Extends a path. Past 50 letters it reads `12+LLL…`: the last 50, after the number of links among those left out,
 * so that `linkHops` stays exact.
 */
export function nextPath(path: string, hop: string): string {
  if (path.length < KEPT_LETTERS) return path + hop;
  const letters = path.slice(-KEPT_LETTERS);
  return `${(parseInt(path) || 0) + Number(isLink(letters[0]))}+${letters.slice(1)}${hop}`;
}

/** The links between the seed and a URL. A sitemap's entry is one; redirects, embeds and prerequisites are none. */
export function linkHops(path: string): number {
  let hops = path.length > KEPT_LETTERS ? parseInt(path) || 0 : 0;
  for (let at = 0; at < path.length; at++) if (isLink(path[at])) hops++;
  return hops;
}

export function trailingRedirects(path: string): number {
  let count = 0;
  while (path[path.length - 1 - count] === 'R') count++;
  return count;
}

/** The manifests between a video's first one and a URL, that one included. */
export const streamHops = (path: string): number => (path.includes('V') ? path.replace(/^.*[^VR]|R/g, '').length : 0);

/** The embeds between the last page and a URL. The files of a video count as its manifest does. */
export function embedHops(path: string): number {
  let hops = 0;
  for (let at = path.length - 1; at >= 0; at--) {
    if (path[at] === 'E') hops++;
    else if (path[at] === '+') return Infinity;
    else if (path[at] !== 'R' && path[at] !== 'V') break;
  }
  return hops;
}
