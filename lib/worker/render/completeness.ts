/** Whether a rendering shows the whole page. One that may not must prove no change. */
import type { Outcome } from '../../archive/outcome.ts';
import type { Rendering } from '../../browser/renderer.ts';
import { usesBrowser } from '../../job/needs.ts';
import type { Job } from '../../job/schema.ts';
import { Document } from '../../document/document.ts';
import { includesWord } from '../../document/search.ts';
import { saysLittle } from '../../document/shell.ts';
import { visibleText } from '../../document/visible-text.ts';
import { siteOfUrl } from '../../scope/url.ts';

const UNFINISHED = ['render-timeout', 'unanswered', 'wait-timeout', 'step-failed', 'click-failed', 'out-of-memory'];

const MORE = [
  'load more',
  '(?:show|see|view) more (?:products|items|results|posts|articles)',
  '(?:mehr|weitere)(?: \\p{L}+)? laden',
  'meer laden',
  'charger plus',
  '(?:cargar|carregar) (?:más|mais)',
  'carica altr[io]',
];
const LOAD_MORE = new RegExp(
  `<button(?![^<>]*\\s(?:disabled|hidden))[^<>]*>(?:\\s|<[^<>/]*>){0,20}(?:${MORE.join('|')})`,
  'iu',
);

/** A slide show has a "Next" too, so it counts only below a table or in a pager. */
const NEXT =
  /(?:<\/table>|pagina|pager)[^]{0,1000}?<button(?![^<>]*\s(?:disabled|hidden))[^<>]*>(?:\s|<[^<>/]*>){0,20}next(?: page)?[\s›»>→]*</i;
const POSTBACK_PAGER = /__doPostBack\([^()]{0,300}(?:Page(?:\$|%24)|next|pager)|__doPostBack\([^<>]{0,400}>\s*next\b/i;

const withoutQuery = (url: string): string => url.split('?', 1)[0]!;

/** Many whole pages have a call refused, as when they ask who is signed in. They have something to say all the same. */
const showsRefusal = (page: Document, missing: Rendering['missing']): boolean =>
  missing.some(({ url, status }) => status === 403 && siteOfUrl(url) === siteOfUrl(page.url)) && saysLittle(page);

export const hasUnpressedButton = (job: Job, page: Document): boolean =>
  !job.render?.click.length && (LOAD_MORE.test(page.text) || NEXT.test(page.text));

/** ASP.NET's lists have no address for their later pages. */
export const hasUnpressedPostback = (job: Job, page: Document): boolean =>
  !(usesBrowser(job) && job.render?.click.length) &&
  page.isHtml &&
  includesWord(page.body, '__doPostBack(', 'B') &&
  POSTBACK_PAGER.test(page.text);

/** What the page lacked in the last run too is taken for how the page is. */
export function isIncomplete(
  { document, missing, notes }: Rendering & { document?: Document },
  before: Outcome | undefined,
): boolean {
  const lackedBefore = new Set(
    before?.missing?.filter(({ essential }) => essential).map(({ url }) => withoutQuery(url)),
  );
  return (
    document === undefined ||
    showsRefusal(document, missing) ||
    notes.some((note) => UNFINISHED.includes(note) && !before?.notes?.includes(note)) ||
    missing.some(({ url, essential }) => essential && !lackedBefore.has(withoutQuery(url)))
  );
}

/**
 * An app answers 200 for every address, so only its data can say that a page is gone. Returns the page as a 404 if data
 * that it had in the last run is not found, and it no longer names any of its records.
 */
export function asNotFound(
  rendering: Rendering & { document?: Document },
  before: Outcome | undefined,
): Document | undefined {
  const { document, missing } = rendering;
  const goneBefore = new Set(
    before?.missing?.filter(({ status }) => status === 404 || status === 410).map(({ url }) => withoutQuery(url)),
  );
  const hasLostData = missing.some(({ url, isGone }) => isGone && !goneBefore.has(withoutQuery(url)));
  const names = (before?.pageState?.records ?? []).flatMap(
    ({ fields }) =>
      [fields.name, fields.title, ...Object.values(fields)].find((value) => typeof value === 'string') ?? [],
  );
  if (!document || !hasLostData || names.length === 0 || isIncomplete(rendering, before)) return undefined;
  const { text } = visibleText(document);
  if (names.some((name) => text.includes(name) || document.text.includes(name))) return undefined;
  return new Document({ ...document, head: { ...document.head, status: 404 }, body: document.content });
}

/** The code and data of the page's own site that another attempt might get, by their URLs without the query. */
export const ownFailures = (url: string, { missing }: Rendering): string[] =>
  missing
    .filter((part) => part.essential && siteOfUrl(part.url) === siteOfUrl(url))
    .map((part) => withoutQuery(part.url));
