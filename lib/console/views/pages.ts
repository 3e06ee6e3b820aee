/** A run's URLs, and the pages that the search index finds. */
import { RESULTS } from '../../archive/verdict.ts';
import { describeLeftOut } from '../../exports/corpus/left-out.ts';
import { formatSize } from '../../job/units.ts';
import { placeOf, type SearchHit, type SearchResults, searchRun } from '../../operations/search.ts';
import { countPages, type Listing, pagesIn, type Window } from '../../query/catalog/queries.ts';
import { termsOf } from '../../query/text/query.ts';
import { piecesOf } from '../../query/text/snippet.ts';
import { counted, figure, hostName } from '../../wording.ts';
import { choices, externalLink, idOf, readableHosts, section, shortUrl, subline, table } from '../html/elements.ts';
import { clipped, type Content, markup } from '../html/markup.ts';
import { changedPath, type ServedContext, urlLink } from './context.ts';
import { codeText } from './crawl.ts';
import { answerCell } from './failures.ts';
import { listSection } from './lists.ts';

const WAIT_FOR_SEARCH = 500;

const withMarks = (text: string, query: string): Content =>
  piecesOf(text, termsOf(query)).map((piece, at) => (at % 2 ? markup`<mark>${piece}</mark>` : piece));

/** The first search of a large run has its whole text to index, so the page shows without it. */
export async function textSection(context: ServedContext): Promise<Content> {
  const { backend, run, catalog, query, served } = context;
  if (!query) return false;
  let found: SearchResults | undefined;
  function onProgress(done: number, total: number): void {
    served.closing.throwIfAborted();
    served.indexing.set(run.job, `Indexing: ${figure(done)} of ${counted(total, 'page')}`);
  }
  async function read(window: Window): Promise<Listing<SearchHit>> {
    const search = () =>
      searchRun(backend, run, query, { ...window, onProgress }).finally(() => served.indexing.delete(run.job));
    const question = JSON.stringify([run.job, run.run, query, window]);
    found = await served.slowly(question, `${catalog.commits.length} ${run.endedAt}`, search, WAIT_FOR_SEARCH);
    return { rows: found?.hits ?? [], total: found?.total ?? 0 };
  }
  const hit = (best: SearchHit): Content =>
    markup`<li id="${idOf('hit', best.url)}">${urlLink(context, best.url, clipped(placeOf(best)) || undefined)}${subline(externalLink(best.link))}${withMarks(best.snippet, query)}</li>`;
  const list = await listSection(context, {
    id: 'text',
    title: 'In the text of pages',
    noun: ['page'],
    view: 'pages',
    read,
    render: (rows) => [
      found?.isPartial && markup`<p class="soft">No page has all of these words. These have some.</p>`,
      markup`<ol class="hits">${rows.map(hit)}</ol>`,
      found && describeLeftOut(found.leftOut) && markup`<p class="soft">${describeLeftOut(found.leftOut)}</p>`,
    ],
  });
  return found ? list : section('text', 'In the text of pages', served.indexing.get(run.job) ?? 'Searching…', '');
}

export function pagesSection(context: ServedContext): Promise<Content> {
  const { catalog, query, served } = context;
  const { host, code } = served.parameters;
  const result = RESULTS.find((name) => name === served.parameters.result);
  const filter = { result, host, code: code ? Number(code) || 0 : undefined };
  const choice = (label: string, name: string, value: string | undefined, isCurrent: boolean) => ({
    label,
    href: changedPath(served, { [name]: value, 'pages-page': undefined }),
    isCurrent,
  });
  const filters = [
    ...[undefined, ...RESULTS.filter((name) => name === result || countPages(catalog, { result: name }) > 0)].map(
      (name) => choice(name ?? 'all', 'result', name, name === result),
    ),
    ...(host ? [choice(`${readableHosts(hostName(host))} ×`, 'host', undefined, true)] : []),
    ...(code ? [choice(`${codeText(filter.code!)} ×`, 'code', undefined, true)] : []),
  ];
  return listSection(context, {
    id: 'pages',
    title: query ? 'In URLs and titles' : 'Pages',
    noun: ['URL'],
    view: 'pages',
    lead: served.view === 'pages' && choices('chips', 'Filters', filters),
    read: (window) => pagesIn(catalog, filter, query, window),
    render: (rows) =>
      table(
        'pages',
        ['URL', 'Answer', 'Type', '#Size'],
        rows.map(({ row }) => ({
          key: `${row.url} ${row.isCheck}`,
          cells: [
            [urlLink(context, row.url), subline(row.isCheck ? 'outside the crawl' : row.title && clipped(row.title))],
            [answerCell(row), subline(row.location && `to ${shortUrl(row.location)}`)],
            row.type && clipped(row.type, 40),
            row.bytes !== undefined && formatSize(row.bytes),
          ],
        })),
      ),
  });
}
