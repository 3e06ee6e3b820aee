/** The files of a mirror, under names that Windows, macOS and Linux all take, and tell apart. */
import { hash } from 'node:crypto';
import { safeName } from '../file-names.ts';

const DEEPEST_FOLDER = 8;
/** Windows allows 260 characters, with the folder that the mirror lies in. */
const LONGEST_FOLDERS = 120;

/** A browser takes a file's type from its name. The first ending is given to a file that has none of them. */
const ENDINGS: [type: RegExp, endings: string][] = [
  [/html/, 'html htm'],
  [/^text\/css$/, 'css'],
  [/(?:java|ecma)script$/, 'js mjs'],
  [/^image\/svg/, 'svg'],
  [/^image\/p?jpe?g$/, 'jpg jpeg'],
  [/icon$/, 'ico'],
  [/^audio\/mpeg$/, 'mp3'],
  [/^(?:application|text)\/(?:.*\+)?xml$/, 'xml rss atom xsl'],
  [/^application\/(?:.*\+)?json$/, 'json webmanifest map'],
];
const NAMED_BY_TYPE = /^(?:(?:image|video|audio|font)\/([a-z\d]{3,5})|application\/(pdf|zip)|text\/(csv|vtt))$/;
const OWN_ENDING = /\.([a-z][a-z\d]{0,10})$/i;
/** These say how a file was made, or would have it opened as a page. */
const MISLEADING = /^(?:php\d?|aspx?|jsp|cgi|pl|cfm|do|x?html?)$/i;

function endingOf(name: string, type: string): string {
  const own = OWN_ENDING.exec(name)?.[1] ?? '';
  const endings =
    ENDINGS.find(([pattern]) => pattern.test(type))?.[1].split(' ') ??
    NAMED_BY_TYPE.exec(type)?.slice(1).filter(Boolean);
  if (endings) return endings.includes(own.toLowerCase()) ? own : endings[0]!;
  return own && !MISLEADING.test(own) ? own : type.startsWith('text/') ? 'txt' : 'bin';
}

/** Returns a function that gives each URL a path of its own, as `host/folder/page.html`. Where one is taken, a hash is added. */
export function createNamer(): (url: string, type: string) => string {
  /** Whether each path is a folder. Many file systems ignore letter case, and how an accent is composed. */
  const taken = new Map<string, boolean>();
  const keyOf = (path: string): string => path.normalize('NFKD').toUpperCase().toLowerCase();

  return (url, type) => {
    const { hostname, port, pathname, search, hash: route } = new URL(url);
    const segments = pathname.slice(1).split('/');
    const page = segments.pop() || 'index';
    let folder = safeName(port ? `${hostname}_${port}` : hostname);
    if (folder === 'index.html') folder += '~';
    for (const segment of segments.slice(0, DEEPEST_FOLDER)) {
      if (folder.length + safeName(segment).length > LONGEST_FOLDERS) break;
      folder += `/${safeName(segment)}`;
      if (taken.get(keyOf(folder)) === false) folder += '~';
      taken.set(keyOf(folder), true);
    }
    const ending = endingOf(page, type);
    const stem = page.endsWith(`.${ending}`) ? page.slice(0, -ending.length - 1) : page;
    const plain = `${folder}/${safeName(stem + search + route)}`;
    const path = `${plain}${taken.has(keyOf(`${plain}.${ending}`)) ? `~${hash('sha256', url).slice(0, 12)}` : ''}.${ending}`;
    taken.set(keyOf(path), false);
    return path;
  };
}
