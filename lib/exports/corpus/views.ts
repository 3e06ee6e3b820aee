/**
 * Tells a site's tool views from its documents. One sign is never enough: `?view=history` may be a firm's history, and
 * `noindex` may be on every page.
 */
import { unescape } from 'node:querystring';
import { isView, withoutView } from '../../scope/shapes.ts';
import { shareIn, type SignedPage } from './signs.ts';
import { echoesTitle, type Site } from './site.ts';

/** The commands that show no document. A print view is not among them, since it may be all that was crawled of one. */
const TOOL =
  /[?&;](?:(?:do|action|veaction)=(?:history|diff|revisions|edit|backlinks?|recent|login|register|resendpwd|purge)(?![^&;])|do=(?:media|index|search)(?![^&;])|oldid=|media=[^&;]+\.(?:png|jpe?g|gif|svg|webp)(?![^&;]))|[/=](?:special|spezial|spécial|especial|speciale|speciaal):/i;
/** These show a page once more, in words that may all differ. */
const OTHER_EDITION = /[?&;](?:rev\d?=|revision=|(?:do|action)=(?:export|raw|source|print))/i;

const INDEX_NAME =
  /\/(?:genindex(?:-[^/]+)?|\w+-modindex|index-(?:all|\d+)|allclasses[\w-]*|bookindex|(?:functions|globals|namespacemembers)(?:_[\w~]+)?)\.html$/;
const FORM_NAME = /\/(?:search|log-?in|sign-?(?:in|up)|register|wp-login)(?:\.\w{2,4}|\/)?$/i;
const LISTING = /\/(?:tags?|categor(?:y|ies)|authors?|archives?|search)(?:\/|$)|[?&](?:q|s|query|search)=/i;
const PATH_TOOL = /\/_?(?:history|revisions?|diffs?|compare|edit|backlinks)(?:\/[\w.]*\d[\w.]*){0,2}\/?$/i;
/** Sphinx publishes the source of each page beside it. */
const SOURCE_FILE = /\/_sources\/(.+?)(?:\.\w+)?\.txt$/;
/** Doxygen has a listing beside the page of each file, and an index of members beside that of each class. */
const LISTING_OF_PAGE = /(?:(?<=_8\w{1,8})_source|(?<=\/(?:class|struct|union|interface)\w+)-members)\.html$/;

/** The hosts on which `noindex` sets a page apart, since a good part of their documents lack it. */
function hostsThatChoose(pages: SignedPage[]): Set<string> {
  const balances = new Map<string, number>();
  const seen = new Set<string>();
  for (const { url, text = url, isHtml, isNoindex, hasForm, isThin } of pages) {
    if (!isHtml || isView(url) || (hasForm && isThin && FORM_NAME.test(url)) || seen.has(text)) continue;
    seen.add(text);
    const { host } = new URL(url);
    balances.set(host, (balances.get(host) ?? 0) + (isNoindex ? -1 : 2));
  }
  return new Set([...balances].flatMap(([host, balance]) => (balance > 0 ? host : [])));
}

/** Returns a function that says whether the site has asked to keep a page out of indexes, and not merely all pages. */
export function unlistedTest(site: Site): (page: SignedPage) => boolean {
  const hosts = hostsThatChoose(site.pages);
  // A wiki marks a page `noindex` for some days after each edit, and still names it as canonical.
  return (page) =>
    page.isNoindex && hosts.has(new URL(page.url).host) && (isView(page.url) || site.at(page.canonical) !== page);
}

export function viewTest(site: Site, isUnlisted: (page: SignedPage) => boolean): (page: SignedPage) => boolean {
  const toolOf = (url: string): string | undefined => TOOL.exec(unescape(url))?.[0].slice(1).toLowerCase();
  const useOf = ({ url }: SignedPage): string => `${new URL(url).host} ${toolOf(url)}`;
  const viewedBy = (page: SignedPage): SignedPage | undefined =>
    [withoutView(page.url), page.canonical].map(site.at).find((other) => other && other !== page);
  const tools = new Set(site.pages.filter(({ url, isHtml }) => isHtml && toolOf(url)));
  /** For each tool, how many pages show it, and whether any of them is of a page that the run has. */
  const uses = new Map<string, { count: number; isOfPage: boolean }>();
  for (const page of tools) {
    const { count = 0, isOfPage = false } = uses.get(useOf(page)) ?? {};
    uses.set(useOf(page), { count: count + 1, isOfPage: isOfPage || viewedBy(page) !== undefined });
  }

  function byParameters(page: SignedPage): boolean {
    const use = tools.has(page) && uses.get(useOf(page));
    if (use && (page.isThin || page.isNoindex || (use.count > 1 && use.isOfPage))) return true;
    if (!isView(page.url)) return false;
    if (isUnlisted(page)) return true;
    const viewed = viewedBy(page);
    if (!viewed) return false;
    if (OTHER_EDITION.test(page.url) && (!page.isHtml || echoesTitle(page, viewed))) return true;
    return (page.isThin && echoesTitle(page, viewed)) || shareIn(site.linesOf(page), [site.linesOf(viewed)]) > 0.8;
  }

  function byPath(page: SignedPage): boolean {
    const { origin, pathname } = new URL(page.url);
    const isAt = (path: string): boolean => [path, `${path}/`].some((spelt) => site.at(origin + spelt));
    if (INDEX_NAME.test(pathname)) return page.isThin || pathname.includes('modindex');
    if (FORM_NAME.test(pathname)) return page.isThin && page.hasForm;
    if (SOURCE_FILE.test(pathname))
      return ['/$1.html', '/$1'].some((name) => isAt(pathname.replace(SOURCE_FILE, name)));
    if (LISTING_OF_PAGE.test(pathname)) return isAt(pathname.replace(LISTING_OF_PAGE, '.html'));
    const tool = PATH_TOOL.exec(pathname);
    if (!tool || !isAt(pathname.slice(0, tool.index))) return false;
    return isUnlisted(page) || (page.isThin && (/edit/i.test(tool[0]) ? page.hasForm : page.mentionsRevisions));
  }

  return (page) =>
    !page.isSeed &&
    (byParameters(page) || byPath(page) || (isUnlisted(page) && (page.isThin || LISTING.test(page.url))));
}
