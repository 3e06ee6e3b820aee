/** The sections that say what the crawl found, and what has changed. */
import type { ChangeRow } from '../../archive/rows.ts';
import type { Change, Fields, RecordRow, Value } from '../../pipeline/records.ts';
import { shopOf } from '../../pipeline/records.ts';
import { minuteOf } from '../../wording.ts';
import { formerNameOf } from '../../query/catalog/entries.ts';
import { changesIn, changesOfRecord, recordsIn, removedRecords } from '../../query/catalog/queries.ts';
import { PRICE } from '../../query/catalog/row-text.ts';
import {
  badge,
  choices,
  externalLink,
  readableHosts,
  readableUrl,
  shortUrl,
  soft,
  subline,
  table,
  type Tone,
} from '../html/elements.ts';
import { clipped, type Content, type Html, markup } from '../html/markup.ts';
import { changedPath, type Context, urlLink, viewPath } from './context.ts';
import { listSection } from './lists.ts';
import { settingsPath } from './paths.ts';

const MOST_COLUMNS = 7;
const NO_VALUE = '–';
const NOT_COLUMNS = new Set([
  'url',
  'key',
  'type',
  'canonicalUrl',
  'firstSeen',
  'lastSeen',
  'name',
  'variant',
  'image',
]);
const FIRST_COLUMNS = ['availability', 'currency', 'price'];
export const CHANGE_TONES: Record<Change['change'], Tone> = { added: 'good', changed: 'calm', removed: 'bad' };

export function shown(field: string, value: Value | undefined, most?: number): string {
  if (value === undefined || value === null) return NO_VALUE;
  if (/price$/i.test(field) && typeof value === 'number') return PRICE.format(value);
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return clipped(/^https?:\/\/\S+$/.test(text) ? readableUrl(text) : text, most);
}

export const priceOf = ({ price, currency }: Fields): string =>
  shown('price', price) +
  (price !== undefined && price !== null && currency ? ` ${shown('currency', currency, 8)}` : '');

export const nameOf = ({ name, title, url }: RecordRow): string => shown('name', name || title || shortUrl(url));

/** What tells a record from others of the same name. Without a number, only its page does. */
export function distinctionOf({ variant, size, color, sku, gtin, url }: RecordRow): string {
  const number = sku ?? gtin;
  const parts = [...(variant ? [variant] : [size, color]), number].filter(Boolean);
  return [...parts.map((part) => shown('', part, 60)), number ? readableHosts(shopOf(url)) : shortUrl(url)].join(' · ');
}

const ACRONYMS = new Set(['sku', 'gtin', 'mpn']);

/** A field's name as a heading. */
export const labelOf = (field: string): string =>
  ACRONYMS.has(field)
    ? field.toUpperCase()
    : clipped(field, 40)
        .replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`)
        .replace(/^[a-z]/, (letter) => letter.toUpperCase());

export function recordLink({ served }: Context, record: RecordRow): Html {
  const { url, key } = record;
  const link = served
    ? markup`<a href="${viewPath(served, 'record', { url, key })}">${nameOf(record)}</a>`
    : externalLink(url, nameOf(record));
  return markup`${link}${subline(distinctionOf(record))}`;
}

/** Marks values that the run took over from an earlier one. */
export const ageBadge = ({ run }: Pick<Context, 'run'>, { lastSeen }: Fields): Content =>
  Date.parse(String(lastSeen)) < run.startedAt && badge('warn', `Last seen ${minuteOf(String(lastSeen))}`);

/** The fields of an offer, and then those that most records have. */
function columnsOf(records: RecordRow[]): string[] {
  const uses = new Map<string, number>();
  for (const record of records) for (const field in record) uses.set(field, (uses.get(field) ?? 0) + 1);
  return [...uses.keys()]
    .filter((field) => !NOT_COLUMNS.has(field))
    .sort((a, b) => FIRST_COLUMNS.indexOf(b) - FIRST_COLUMNS.indexOf(a) || uses.get(b)! - uses.get(a)!)
    .slice(0, MOST_COLUMNS);
}

/** A served page is searched on the server, so only a saved one needs each row's words. */
export const wordsFor = ({ served }: Context, words: string | undefined): string | undefined =>
  served ? undefined : words;

/** A search finds a record by its former names too, so it shows them. */
function formerNames({ catalog, query }: Context, record: RecordRow): Content {
  const names = new Set(query ? changesOfRecord(catalog, record.key).map(formerNameOf).filter(Boolean) : []);
  names.delete(nameOf(record));
  return names.size > 0 && subline(clipped(`Formerly ${[...names].join(', ')}`));
}

export const recordsSection = (context: Context): Promise<Content> =>
  listSection(context, {
    id: 'records',
    title: 'Records',
    noun: ['record'],
    view: 'records',
    lead:
      context.served?.view === 'records' &&
      context.job.extract.length === 0 &&
      markup`<p class="soft">This job extracts nothing. Its <a href="${settingsPath(context.run.name)}#extractors">Settings</a> can take products, or what you pick from a page.</p>`,
    read: (window) => recordsIn(context.catalog, context.query, window),
    render(rows) {
      const columns = columnsOf(rows.map(({ row }) => row));
      const isNumeric = (field: string): boolean => rows.some(({ row }) => typeof row[field] === 'number');
      return table(
        'records',
        ['Record', ...columns.map((field) => (isNumeric(field) ? '#' : ' ') + labelOf(field))],
        rows.map(({ row, words }) => ({
          key: row.key,
          words: wordsFor(context, words),
          cells: [
            [recordLink(context, row), formerNames(context, row), ageBadge(context, row)],
            ...columns.map((field) => shown(field, row[field])),
          ],
        })),
      );
    },
  });

/** A search also finds the products that are gone, so that their history can still be reached. */
export const removedSection = (context: Context): Promise<Content> | false =>
  context.query !== '' &&
  listSection<{ row: ChangeRow }>(context, {
    id: 'removed',
    title: 'Removed',
    noun: ['record'],
    view: 'records',
    isHiddenIfEmpty: true,
    read: (window) => removedRecords(context.catalog, context.query, window),
    render: (rows) =>
      table(
        'removed',
        ['Record', '#Last price', 'Removed'],
        rows.map(({ row: { record, at } }) => ({
          key: record!.key,
          cells: [recordLink(context, record!), priceOf(record!), badge('bad', minuteOf(at))],
        })),
      ),
  });

/** A price is shown with its currency, since the two may change together. */
export function differences({ fields = {}, record }: Pick<Change, 'fields' | 'record'>): Content {
  const side = (text: string, marked: Html): Html => (text === NO_VALUE ? soft('none') : marked);
  const line = (name: string, from: string, to: string): Html =>
    markup`<div>${soft(clipped(name))} ${side(from, markup`<del>${from}</del>`)} → ${side(to, markup`<ins>${to}</ins>`)}</div>`;
  const { price, currency, ...others } = fields;
  const now = {
    price: price ? price.to : record?.price,
    currency: currency ? currency.to : record?.currency,
  } as Fields;
  const before = { price: price ? price.from : now.price, currency: currency ? currency.from : now.currency } as Fields;
  const lines = [
    ...(price || currency ? [line('price', priceOf(before), priceOf(now))] : []),
    ...Object.entries(others).map(([field, { from, to }]) =>
      line(field, shown(field, from, 320), shown(field, to, 320)),
    ),
  ];
  return lines.length > 0 || record?.price === undefined ? lines : markup`${soft('price')} ${priceOf(record)}`;
}

export function changesSection(context: Context): Promise<Content> {
  const { catalog, query, served, run } = context;
  const own = served?.view === 'changes' ? served : undefined;
  const kinds = [undefined, ...Object.keys(CHANGE_TONES)];
  const change = kinds.find((kind) => kind === own?.parameters.change);
  const filters =
    own &&
    kinds.map((kind) => ({
      label: kind ?? 'all',
      href: changedPath(own, { change: kind, 'changes-page': undefined }),
      isCurrent: kind === change,
    }));
  return listSection(context, {
    id: 'changes',
    title: 'Changes',
    noun: ['change'],
    view: 'changes',
    remark: run.run > 1 ? ` since run ${run.run - 1}` : ', since a first run has nothing to be compared with',
    lead: filters && choices('chips', 'Kinds of change', filters),
    read: (window) => changesIn(catalog, { run: run.run, change }, query, window),
    render: (rows) =>
      table(
        'changes',
        ['Page', 'Change', 'Difference'],
        rows.map(({ row, words }) => ({
          key: `${row.change} ${row.key ?? row.url}`,
          words: wordsFor(context, words),
          cells: [
            row.record ? recordLink(context, row.record) : urlLink(context, row.url),
            badge(CHANGE_TONES[row.change], row.change),
            differences(row),
          ],
        })),
      ),
  });
}
