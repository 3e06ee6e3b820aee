/** The sections that say how the crawl went. */
import { formatDuration, formatSize } from '../../job/units.ts';
import { costLines, PRICE_NOTE } from '../../report/cost/cost.ts';
import { meaningOf } from '../../report/files/codes.ts';
import { liveTotals } from '../../run/recovery.ts';
import { counted, dollars, figure, hostName } from '../../wording.ts';
import { changesIn, codesIn, countPages, countRecords, hostsIn } from '../../query/catalog/queries.ts';
import { bar, linesChart, type Point } from '../html/charts.ts';
import { readableHosts, section, soft, table, type Tone } from '../html/elements.ts';
import { type Content, type Html, markup } from '../html/markup.ts';
import { type Context, viewPath } from './context.ts';
import { listSection } from './lists.ts';
import type { Parameters } from './paths.ts';

const PROGRESS_VALUES = 10;

export function toneOfCode(code: number): Tone {
  if (code <= -4000) return 'quiet';
  if (code < 0 || code >= 500) return 'bad';
  return code >= 400 ? 'warn' : code >= 300 ? 'calm' : 'good';
}

/** The crawl log's own codes are negative, and mean nothing to a reader. */
export const codeText = (code: number): string => (code > 0 ? `${code} ${meaningOf(code)}` : meaningOf(code));

const pagesLink = ({ served }: Context, filter: Parameters, label: Content): Content =>
  served ? markup`<a href="${viewPath(served, 'pages', filter)}">${label}</a>` : label;

export function figures({ status: { counts, cost, run, state }, catalog }: Context): Html {
  const tile = (name: string, value: string, tone?: Tone | false): Html =>
    markup`<div><dt>${name}</dt><dd class="${tone}">${value}</dd></div>`;
  const [waiting, records] = [counts.queued + counts.future, countRecords(catalog)];
  const refused = countPages(catalog, { result: 'refused', isCheck: 0 });
  return markup`<dl id="figures">${[
    tile('Pages', figure(counts.succeeded)),
    waiting > 0 && tile(state === 'FINISHED' ? 'Left' : 'Waiting', figure(waiting)),
    records > 0 && tile('Records', figure(records)),
    run > 1 && tile('Changes', figure(changesIn(catalog, { run }, '', { limit: 0, offset: 0 }).total)),
    tile('Broken links', figure(countPages(catalog, { result: 'broken' }))),
    refused > 0 && tile('Refused', figure(refused), 'warn'),
    tile('Failed', figure(counts.failed), counts.failed > 0 && 'bad'),
    tile('Fetched', formatSize(counts.bytes)),
    cost > 0 && tile('Cost', dollars(cost)),
  ]}</dl>`;
}

export function progressSection({ catalog, run: { startedAt } }: Context): Html {
  const found: Point[] = [[startedAt, 0]];
  const done: Point[] = [[startedAt, 0]];
  for (const { at, counts } of catalog.commits.toSorted((a, b) => a.at - b.at)) {
    found.push([at, found.at(-1)![1] + counts.discovered]);
    done.push([at, done.at(-1)![1] + counts.succeeded + counts.failed + counts.disregarded]);
  }
  const [end, high] = found.at(-1)!;
  const since = (at: number): string => formatDuration(Math.max(0, at - startedAt));
  const label = `${figure(done.at(-1)![1])} of ${counted(high, 'URL')} done`;
  const values = found
    .map(
      ([at, count], index) =>
        markup`<li>${soft(`After ${since(at)}:`)} ${figure(done[index]![1])} of ${figure(count)}</li>`,
    )
    .filter((_, index) => index > 0 && (found.length - 1 - index) % Math.ceil(found.length / PROGRESS_VALUES) === 0);
  return section(
    'progress',
    'Progress',
    markup`<span class="key quiet">Discovered</span> <span class="key calm">Done</span>`,
    markup`<small>${label}</small>${linesChart(label, high, [
      ['quiet', found],
      ['calm', done],
    ])}<p class="ends"><small>Start</small><small>${since(end)}</small></p>
<details id="progress-values"><summary>Values</summary><ul class="lines">${values}</ul></details>`,
  );
}

export function codesSection(context: Context): Html {
  const codes = codesIn(context.catalog);
  const all = codes.reduce((sum, { count }) => sum + count, 0);
  const items = codes.map(({ code, count, retries }) => {
    const name = count > retries ? pagesLink(context, { code }, codeText(code)) : codeText(code);
    const again = retries > 0 && markup` <small>${figure(retries)} tried again</small>`;
    return markup`<li id="code${code}"><p class="ends"><span>${name}${again}</span> <span>${figure(count)}</span></p>${bar(toneOfCode(code), count / all)}</li>`;
  });
  return section('codes', 'Status codes', counted(all, 'attempt'), markup`<ul class="shares">${items}</ul>`);
}

export const hostsSection = (context: Context): Promise<Content> =>
  listSection(context, {
    id: 'hosts',
    title: 'Hosts',
    noun: ['host'],
    read: (window) => hostsIn(context.catalog, window),
    render: (rows) =>
      table(
        'hosts',
        ['Host', '#Stored', '#Fetched', '#Unchanged', '#Retries', '#Failed', '#Refused', '#Skipped'],
        rows.map(({ host, stored, bytes, unchanged, retries, failed, refused, skipped }) => ({
          key: host,
          cells: [
            pagesLink(context, { host }, readableHosts(hostName(host))),
            figure(stored),
            formatSize(bytes),
            ...[unchanged, retries, failed, refused, skipped].map(figure),
          ],
        })),
      ),
  });

export async function costSection({ backend, run, status }: Context): Promise<Content> {
  const rows = costLines((await liveTotals(backend, run)).usage).map(({ item, amount, cost }) => ({
    key: item,
    cells: [item, figure(Math.ceil(amount)), dollars(cost)],
  }));
  return (
    rows.length > 0 &&
    section('cost', 'Cost', `${dollars(status.cost)} ${PRICE_NOTE}`, table('cost', ['Item', '#Used', '#Dollars'], rows))
  );
}
