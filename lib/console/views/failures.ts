/** The URLs that gave no page, with the pages that link to them. */
import { usesBrowser } from '../../job/needs.ts';
import { meaningOf } from '../../report/files/codes.ts';
import { counted, figure } from '../../wording.ts';
import type { Result } from '../../archive/verdict.ts';
import type { PageEntry } from '../../query/catalog/entries.ts';
import { countPages, troubledPagesIn } from '../../query/catalog/queries.ts';
import { type Referrer, referrersOf } from '../../query/catalog/referrers.ts';
import { urlText } from '../../query/catalog/row-text.ts';
import { rowWords } from '../../query/words.ts';
import { badge, section, shortUrl, soft, subline, table } from '../html/elements.ts';
import { clipped, type Content, type Html, markup } from '../html/markup.ts';
import { type Context, urlLink, viewPath, worded } from './context.ts';
import { toneOfCode } from './crawl.ts';
import { listSection } from './lists.ts';
import { inPageWords } from './page-words.ts';
import { labelOf, wordsFor } from './records.ts';

const SHOWN_REFERRERS = 5;
/** A saved report's table shares these among its rows. */
const SAVED_REFERRERS = 20_000;

export const answerCell = ({ code, reason, result }: PageEntry): Html =>
  result === 'kept'
    ? markup`${badge('quiet', 'Not reached')} ${soft('kept from an earlier run')}`
    : markup`${badge(result === 'broken' || result === 'refused' ? 'warn' : toneOfCode(code), code > 0 ? code : labelOf(result))} ${soft(clipped(inPageWords(reason ?? meaningOf(code))))}`;

export const referrerLine = (context: Context, { url, through, result }: Referrer): Html =>
  markup`<li>${urlLink(context, url)}${through && subline(`through the redirect ${shortUrl(through)}`)}${
    result !== 'stored' && result !== 'refused' && subline('as an earlier run read it')
  }</li>`;

/** Only a run that has read every page can say that none links there. */
function originOf(context: Context, { via }: PageEntry): Content {
  if (!via) return soft('A seed');
  const { run, catalog, isWhole } = context;
  const isUnread = (['failed', 'refused', 'kept'] as const).some(
    (result) => countPages(catalog, { result, isCheck: 0 }) > 0,
  );
  const isCertain = run.exit === 'FINISHED' && isWhole && !isUnread;
  return [urlLink(context, via), subline(`first found there${isCertain ? '; no page links to it now' : ''}`)];
}

function referrersCell(context: Context, page: PageEntry, most: number): Content {
  const { catalog, served } = context;
  const { rows, total } = referrersOf(catalog, page.url, { limit: most, offset: 0 });
  if (total === 0) return originOf(context, page);
  const lines = (some: Referrer[]): Html =>
    markup`<ul class="lines">${some.map((referrer) => referrerLine(context, referrer))}</ul>`;
  const more = `and ${figure(total - SHOWN_REFERRERS)} more`;
  const beyond =
    total > rows.length && subline(`"gossamer export --format links" has the other ${figure(total - rows.length)}.`);
  const rest = served
    ? markup`<a href="${viewPath(served, 'url', { url: page.url })}#referrers">${more}</a>`
    : markup`<details><summary>${more}</summary>${lines(rows.slice(SHOWN_REFERRERS))}${beyond}</details>`;
  return [lines(rows.slice(0, SHOWN_REFERRERS)), total > SHOWN_REFERRERS && rest];
}

const referrerWords = ({ catalog }: Context, { url }: PageEntry, limit: number): string =>
  rowWords(...referrersOf(catalog, url, { limit, offset: 0 }).rows.flatMap(({ url, title }) => [urlText(url), title]));

function troubleSection(context: Context, id: string, title: string, result: Result, lead?: Content): Promise<Content> {
  return listSection(context, {
    id,
    title,
    noun: ['URL'],
    view: 'failures',
    lead,
    read: (window) => troubledPagesIn(context.catalog, result, context.query, window),
    render(rows) {
      const most = context.served ? SHOWN_REFERRERS : Math.ceil(SAVED_REFERRERS / rows.length);
      return table(
        id,
        ['URL', 'Answer', 'Linked from'],
        rows.map(({ row, words }) => ({
          key: row.url,
          words: wordsFor(context, words) && words + referrerWords(context, row, most),
          cells: [
            [urlLink(context, row.url), subline(row.isCheck && 'outside the crawl')],
            answerCell(row),
            referrersCell(context, row, most),
          ],
        })),
      );
    },
  });
}

/** Says what "no broken links" does and does not cover. */
function coverageOf(context: Context): Html {
  const { catalog, job } = context;
  const [all, skipped] = [countPages(catalog, { isCheck: 1 }), countPages(catalog, { isCheck: 1, result: 'skipped' })];
  const unchecked =
    skipped > 0
      ? ` ${counted(skipped, 'other was', 'others were')} not, because of robots.txt or the address guard.`
      : '';
  const text =
    all > 0 || job.scope.checkLinks
      ? `${counted(all - skipped, 'URL outside the crawl was', 'URLs outside the crawl were')} checked.${unchecked}`
      : 'Links to other hosts, and others that leave the scope, are not checked. "scope.checkLinks: true" checks them without crawling them.';
  const images = job.scope.embeds
    ? ''
    : ` Images, styles and scripts were not checked${usesBrowser(job) ? ', other than those that the browser asked for' : ''}. "scope.embeds: true" checks them too.`;
  return markup`<p id="coverage" class="soft">${worded(context, text + images)}</p>`;
}

export async function failureSections(context: Context): Promise<Content> {
  const refusal = markup`<p class="soft">These may well exist, behind a login or a block.</p>`;
  const broken = await troubleSection(context, 'broken', 'Broken links', 'broken', coverageOf(context));
  return [
    await troubleSection(context, 'failures', 'Failures', 'failed'),
    broken || section('broken', 'Broken links', counted(0, 'URL'), coverageOf(context)),
    await troubleSection(context, 'refused', 'Refused', 'refused', refusal),
  ];
}
