/** What URLs that a site makes by one rule have in common, and which of them are its views of its own pages. */
import { unescape } from 'node:querystring';

const COMMAND = /^(?:action|act|do|mode|op|cmd|task|view|veaction)$/i;
const VIEW_COMMAND =
  /^(?:hist(?:ory)?|diff|revisions?|info|raw|source|edit|print(?:able)?|index|recent|backlinks?|search|media|purge|credits|login|register|export.*|feed.*|)$/i;
const VIEW_PARAMETER =
  /^(?:oldid|diff|rev\d?|revision|printable|print|redirect|returnto|redirect_to|replytocom|share|idx|sort(?:by)?|order(?:by)?|dir|feed)$/i;
const SPECIAL_PAGE =
  /[/=](?:special|spezial|spécial|especial|speciale|speciaal|specjalna|служебная|特別|特殊):([^?&#]*)/iu;
const SCRIPT = /\.(?:php\d?|aspx?|jspa?|do|cgi|pl|cfm)$/i;

/** Some boards number their posts by `idx`. */
export const asksForView = ([name, value]: [string, string]): boolean =>
  (VIEW_PARAMETER.test(name) && !(name === 'idx' && /^\d+$/.test(value))) ||
  (COMMAND.test(name) && VIEW_COMMAND.test(value));

/** The name of a page that the site's software makes, with what follows it in the path. */
export const specialPageOf = (url: string): string | undefined => SPECIAL_PAGE.exec(unescape(url))?.[1];

/** Such a script answers a browser with its manual, whose examples are calls. */
export const isApiScript = (url: string): boolean => /^[^?]*\/(?:api|rest|rpc)\.(?:php|cgi|aspx?)(?:\?|$)/i.test(url);

/** Whether a URL looks like a history, a difference, a form, another order or the like, and not like a page of its own. */
export function isView(url: string): boolean {
  const parameters = [...new URL(url).searchParams];
  return specialPageOf(url) !== undefined || isApiScript(url) || parameters.some(asksForView);
}

/** The URL of the page that a view is of, as far as its parameters tell. */
export function withoutView(url: string): string {
  const page = new URL(url);
  const isOwn = (parameter: string): boolean => !isView(`${page.origin}/?${parameter}`);
  page.search = page.search.slice(1).split('&').filter(isOwn).join('&');
  return page.href;
}

/** A namespace, as in `Talk:Kettles`, and a file's type are part of the shape. */
const masked = (name: string): string =>
  `${/^\p{L}+:/u.exec(name)?.[0] ?? ''}*${/\.[a-z]{2,4}$/.exec(name)?.[0] ?? ''}`;

/** The URL with `*` for each part that names one page, as in `wiki.example/index.php?action=history&title=*`. */
export function shapeOf(url: string): string {
  const { host, pathname, searchParams } = new URL(url);
  const segments = unescape(pathname).split('/');
  const last = segments.findLastIndex(Boolean);
  const isName = (segment: string, at: number): boolean =>
    !SCRIPT.test(segment) && (/\d/.test(segment) || (at === last && !/\d/.test(segments[at - 1]!)));
  const path = segments.map((segment, at) => (isName(segment, at) ? masked(segment) : segment)).join('/');
  const query = new Set(
    [...searchParams].map(([name, value]) => `${name}=${COMMAND.test(name) ? value : masked(value)}`),
  );
  return host + path + (query.size > 0 ? `?${[...query].sort().join('&')}` : '');
}
