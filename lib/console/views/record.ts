/** One record: its values, its whole history, and for a product the other shops' offers. */
import { groupBy } from '../../collections.ts';
import { jobsWithLatestRuns } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import type { Fields, RecordRow } from '../../pipeline/records.ts';
import type { Catalog } from '../../query/catalog/catalog.ts';
import { recordsWith } from '../../query/catalog/queries.ts';
import { statesOfUrl } from '../../frontier/requests.ts';
import { pageHistory } from '../../report/products/history.ts';
import type { HistoryRow } from '../../report/inspect/history.ts';
import { compareRecords } from '../../report/products/compare.ts';
import { gtinOf, partNumberOf } from '../../report/products/identifiers.ts';
import { findRun, isBeingDeleted, type Run } from '../../run/run.ts';
import { readSettings } from '../../seeds/settings.ts';
import { counted, minuteOf } from '../../wording.ts';
import { badge, facts, readableHosts, section, soft, subline, table } from '../html/elements.ts';
import { type Content, markup } from '../html/markup.ts';
import { type ServedContext, urlLink } from './context.ts';
import { codeText } from './crawl.ts';
import { listSection } from './lists.ts';
import { runPath, withParameters } from './paths.ts';
import { priceFigure, withoutRepeats } from './prices.ts';
import { ageBadge, CHANGE_TONES, differences, distinctionOf, labelOf, nameOf, priceOf, shown } from './records.ts';

const NOT_VALUES = new Set([
  'run',
  'at',
  'code',
  'change',
  'fields',
  'filtered',
  'url',
  'key',
  'type',
  'shop',
  'sources',
]);
const WAIT_FOR_SHOPS = 1000;

const recordOf = (row: HistoryRow): RecordRow => row as unknown as RecordRow;

function historySection(context: ServedContext, rows: HistoryRow[]): Promise<Content> {
  const offers = withoutRepeats(
    rows.map((row) => ({ at: Date.parse(row.at), fields: row.change === 'removed' ? undefined : recordOf(row) })),
  );
  const hasPrices = rows.some(({ price }) => typeof price === 'number');
  const isCut = rows[0]!.run > 1 && rows[0]!.change !== 'added' && String(rows[0]!.firstSeen) < rows[0]!.at;
  const newestFirst = rows.toReversed();
  const known = newestFirst.find(({ change }) => change !== 'kept') ?? rows[0]!;
  const changeCell = ({ change, code }: HistoryRow): Content =>
    change === 'unchanged'
      ? soft(change)
      : change === 'kept'
        ? [badge('warn', 'not seen'), subline(code !== null && code !== 200 && codeText(code))]
        : badge(CHANGE_TONES[change], change);
  return listSection<HistoryRow>(context, {
    id: 'history',
    title: hasPrices ? 'Price history' : 'History',
    noun: ['run'],
    lead: [
      isCut &&
        markup`<p class="soft">It was first seen before run ${rows[0]!.run}, in runs that have been deleted.</p>`,
      hasPrices &&
        markup`<figure>${priceFigure(offers, Date.parse(known.at), soft(`As of run ${known.run}`), '')}</figure>`,
    ],
    read: ({ limit, offset }) => ({ rows: newestFirst.slice(offset, offset + limit), total: rows.length }),
    render: (some) =>
      table(
        'history',
        ['Run', 'Change', ...(hasPrices ? ['#Price', 'Availability'] : []), 'Difference'],
        some.map((row) => {
          const isSeen = row.change !== 'removed' && row.change !== 'kept';
          const page = withParameters(`${runPath(context.run.name, row.run)}/stored`, { url: row.url });
          return {
            key: String(row.run),
            cells: [
              markup`<a href="${page}">Run ${row.run}</a>${subline(minuteOf(row.at))}`,
              changeCell(row),
              ...(hasPrices ? [isSeen && priceOf(recordOf(row)), isSeen && shown('', recordOf(row).availability)] : []),
              row.fields && differences({ fields: row.fields, record: recordOf(row) }),
            ],
          };
        }),
      ),
  });
}

interface Shop {
  run: Run;
  catalog: Catalog;
  isWhole: boolean;
}

/** The run that is shown, and each other job that extracts at its latest finished run: an unfinished one lacks the pages that it has yet to reach. */
async function shopsOf({ backend, served, run: shown, catalog, isWhole }: ServedContext): Promise<Shop[]> {
  const shops = (await jobsWithLatestRuns(backend)).map(async ({ id, latest }) => {
    if (id === shown.job) return { run: shown, catalog, isWhole };
    const { job } = await readSettings(backend, id);
    if (!latest || job.extract.every(({ type }) => type === 'article')) return [];
    const before = latest.state === 'FINISHED' ? undefined : await findRun(backend, { job: id, run: latest.run - 1 });
    const run = before && !isBeingDeleted(before) ? before : latest;
    return { run, ...(await served.catalogs.of(run, job, WAIT_FOR_SHOPS)) };
  });
  return (await Promise.all(shops)).flat();
}

/** The records that share a number with any of these, each as the job that saw it last has it. */
function matchingRecords(shops: Shop[], records: Fields[]): { record: RecordRow; run: Run }[] {
  const gtins = new Set(records.flatMap(({ gtin }) => gtinOf(gtin) ?? []));
  const parts = new Set(records.flatMap((record) => partNumberOf(record) ?? []));
  const found = shops.flatMap(({ run, catalog }) =>
    [
      ...[...gtins].flatMap((gtin) => recordsWith(catalog, 'gtin', gtin)),
      ...[...parts].flatMap((part) => recordsWith(catalog, 'part', part)),
    ].map((record) => ({ record, run })),
  );
  found.sort((a, b) => String(b.record.lastSeen).localeCompare(String(a.record.lastSeen)));
  return [...groupBy(found, ({ record }) => record.key).values()].map(([newest]) => newest!);
}

async function offersSection(context: ServedContext, own: RecordRow): Promise<Content> {
  const say = (text: string): Content => section('offers', 'Offers', '', markup`<p class="soft">${text}</p>`);
  if (!gtinOf(own.gtin) && !partNumberOf(own))
    return (
      own.price !== undefined &&
      say('It has no GTIN, and no brand with a part number, so it cannot be found in other shops.')
    );
  const shops = await shopsOf(context);
  // A shop that gives both numbers joins those that give only one.
  const relatives = matchingRecords(shops, [own, ...matchingRecords(shops, [own]).map(({ record }) => record)]);
  const byKey = new Map(relatives.map((relative) => [relative.record.key, relative]));
  if (byKey.has(own.key)) byKey.set(own.key, { record: own, run: context.run });
  const records = [own, ...relatives.flatMap(({ record }) => (record.key === own.key ? [] : [record]))];
  // An offer has no key, so each record's key travels as its SKU.
  const products = compareRecords(records.map((record) => ({ ...record, sku: record.key }))).products;
  const offers = (products.find(({ offers }) => offers.some(({ sku }) => sku === own.key))?.offers ?? []).filter(
    ({ sku }) => byKey.has(sku!),
  );
  const unread = shops.filter(({ isWhole }) => !isWhole).length;
  const pending = unread > 0 ? ` ${counted(unread, 'job is', 'jobs are')} still being read.` : '';
  if (offers.every(({ sku }) => sku === own.key)) return say(`No other shop in any job’s latest run has it.${pending}`);
  const rows = offers.map(({ sku, shop, rank }) => {
    const { record, run } = byKey.get(sku!)!;
    const path = withParameters(`${runPath(run.name)}/record`, { url: record.url, key: record.key });
    return {
      key: record.key,
      cells: [
        [
          record.key === own.key
            ? `${readableHosts(shop)} (this one)`
            : markup`<a href="${path}">${readableHosts(shop)}</a>`,
          subline(nameOf(record)),
        ],
        priceOf(record),
        rank ?? undefined,
        shown('', record.availability),
        ageBadge({ run }, record) || minuteOf(String(record.lastSeen)),
      ],
    };
  });
  const { run, served } = context;
  const age =
    run.run < served.latestRun ? ` This job’s are those of run ${run.run}, and the others’ their latest.` : '';
  const about = `${counted(rows.length, 'offer')}, the cheapest first in each currency.${age}${pending}`;
  return section('offers', 'Offers', about, table('offers', ['Shop', '#Price', '#Rank', 'Availability', 'Seen'], rows));
}

export async function recordView(context: ServedContext): Promise<Content> {
  const { backend, run, served } = context;
  const { url = '', key } = served.parameters;
  const history = await pageHistory(backend, run, await statesOfUrl(backend.store, run.job, url), key);
  const rows = history.filter((row) => key && row.key === key && row.run <= run.run);
  const last = rows.at(-1);
  if (!last) throw new GossamerError('NOT_FOUND', `Up to run ${run.run}, ${run.name} has no such record.`);
  const record = recordOf(last);
  const values = Object.entries(record)
    .filter(([name, value]) => !NOT_VALUES.has(name) && value !== undefined)
    .map(([name, value]): [string, string] => [
      labelOf(name.slice(0, 24)),
      name.endsWith('Seen') && Date.parse(String(value)) ? minuteOf(String(value)) : shown(name, value, 2000),
    ]);
  const state = last.change === 'removed' ? badge('bad', `Removed in run ${last.run}`) : ageBadge(context, record);
  return [
    section(
      'record',
      nameOf(record),
      [distinctionOf(record), ' ', state],
      facts([['Page', urlLink(context, record.url)], ...values]),
    ),
    await historySection(context, rows),
    await offersSection(context, record),
  ];
}
