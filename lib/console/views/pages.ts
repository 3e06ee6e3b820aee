/** A run's URLs, and the pages that the search index finds. */
import { formatSize } from '../../job/units.ts';
import type { SearchHit } from '../../search/index.ts';
import { counted, figure, hostName } from '../../wording.ts';
import { RESULTS } from '../../archive/verdict.ts';
import { countPages, type Listing, pagesIn, type Window } from '../catalog/queries.ts';
import { choices, idOf, section, shortUrl, subline, table } from '../html/elements.ts';
import { clipped, type Content, markup } from '../html/markup.ts';
import { changedPath, type ServedContext, urlLink } from './context.ts';
import { answerCell } from './failures.ts';
import { listSection } from './lists.ts';

export async function textSection(context: ServedContext): Promise<Content> {
  const { run, catalog, query, served } = context;
  if (!query) return false;
  let [progress, isPartial] = ['', false];
  async function read(window: Window): Promise<Listing<SearchHit>> {
    const found = await served.search(run, catalog.commits.length, query, window);
    if ('hits' in found) isPartial = found.isPartial;
    else
      progress =
        found.toIndex > 0 ? `Indexing: ${figure(found.indexed)} of ${counted(found.toIndex, 'page')}` : 'Searching…';
    return 'hits' in found ? { rows: found.hits, total: found.total } : { rows: [], total: 0 };
  }
  const hit = ({ url, title, snippet }: SearchHit): Content =>
    markup`<li id="${idOf('hit', url)}">${urlLink(context, url, clipped(title) || undefined)}${subline(shortUrl(url))}${snippet}</li>`;
  const list = await listSection(context, {
    id: 'text',
    title: 'In the text of pages',
    noun: ['page'],
    view: 'pages',
    read,
    render: (rows) => [
      isPartial && markup`<p class="soft">No page has all of these words. These have some.</p>`,
      markup`<ol class="hits">${rows.map(hit)}</ol>`,
    ],
  });
  return progress ? section('text', 'In the text of pages', progress, '') : list;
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
    ...(host ? [choice(`${hostName(host)} ×`, 'host', undefined, true)] : []),
    ...(code ? [choice(`code ${code} ×`, 'code', undefined, true)] : []),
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
