/** What the catalog keeps of an outcome. */
import { outcomeName } from '../../archive/commits.ts';
import { countsOf } from '../../archive/counts.ts';
import type { Capture, Outcome } from '../../archive/outcome.ts';
import { type ChangeRow, changeRows } from '../../archive/rows.ts';
import { type Result, verdictOf } from '../../archive/verdict.ts';
import { type Fields, recordRow, rowBefore } from '../../pipeline/records.ts';
import { meaningOf } from '../../report/files/codes.ts';
import { gtinOf, partNumberOf } from '../../report/products/identifiers.ts';
import { rowWords } from '../words.ts';
import { fieldsText, urlText, valueText } from './row-text.ts';

export interface PageEntry extends Pick<Outcome, 'url' | 'code' | 'reason' | 'via'> {
  result: Result;
  title?: string;
  type?: string;
  bytes?: number;
  location?: string;
  /** It lies outside the crawl, and was only asked for its status. */
  isCheck?: true;
}

export type Row = Record<string, unknown>;

/** Returns the word that stands for a URL in all of its spellings, or nothing if it is no web address. */
export type Tokenizer = (url: string) => string | undefined;

const LONGEST_SHOWN = 400;

export function pageEntry(outcome: Outcome, tokenOf: Tokenizer): Row {
  const { url, host, kind, code, via, answer, links = [], embeds = [], unfollowed = [] } = outcome;
  const { result, lack } = verdictOf(outcome);
  // An error's code speaks for itself.
  const reason = outcome.reason ?? (code < 400 && result !== 'kept' ? lack?.reason : undefined);
  const isCheck = kind === 'link' || undefined;
  const { type, bytes, title } = answer ?? {};
  const location = isCheck ? links[0] : answer?.location;
  const data: PageEntry = { url, code, reason, via, result, title, type, bytes, location, isCheck };
  // Nobody edits an error page to mend a link. A page that got no answer has the links that it last had.
  const hasLinks = result !== 'redirect' && result !== 'broken';
  return {
    name: outcomeName(outcome),
    token: tokenOf(url),
    redirect: location && tokenOf(location),
    host,
    result,
    code,
    bytes: countsOf(outcome).bytes ?? 0,
    isUnchanged: answer?.revisit !== undefined,
    isCheck: isCheck ?? false,
    words: rowWords(urlText(url), title, type, result !== 'stored' ? `${code} ${reason ?? meaningOf(code)}` : ''),
    targets: hasLinks ? [...links, ...embeds, ...unfollowed].map(tokenOf).join(' ') : '',
    data,
  };
}

/** A record may hold a whole article, which no table shows. */
const shortened = <T extends Fields>(row: T): T =>
  Object.fromEntries(
    Object.entries(row).flatMap(([name, value]) => {
      const isLong = typeof value === 'string' && value.length > LONGEST_SHOWN && name !== 'url' && name !== 'key';
      return name === 'sources' ? [] : [[name, isLong ? `${value.slice(0, LONGEST_SHOWN)}…` : value]];
    }),
  ) as T;

export const recordEntries = (outcome: Outcome): Row[] =>
  (outcome.pageState?.records ?? []).map((record) => {
    const row = recordRow(record);
    return {
      page: outcomeName(outcome),
      key: record.key,
      gtin: gtinOf(row.gtin),
      part: partNumberOf(row),
      seen: record.lastSeen,
      words: rowWords(fieldsText(row)),
      data: shortened(row),
    };
  });

const priceText = ({ price, currency }: Fields = {}): string =>
  typeof price === 'number' ? `${price} ${valueText(currency)}` : '';

const REMEMBERED_FIELDS = ['price', 'currency', 'availability', 'name', 'title'];

/** The changes that later runs' catalogs hold too: of an offer, of a name, and removals. */
export const isRemembered = ({ change, record, fields }: Pick<ChangeRow, 'change' | 'record' | 'fields'>): boolean =>
  record !== undefined &&
  (fields ? REMEMBERED_FIELDS.some((name) => name in fields) : change === 'removed' || record.price !== undefined);

export const formerNameOf = ({ fields }: Pick<ChangeRow, 'fields'>): string =>
  valueText((fields?.name ?? fields?.title)?.from);

export const changeEntries = (outcome: Outcome, run: number): Row[] =>
  changeRows(outcome).map((change) => {
    const { url, key, record, fields = {} } = change;
    const values = Object.values(fields).map(({ from, to }) => `${valueText(from)} ${valueText(to)}`);
    return {
      page: outcomeName(outcome),
      run,
      key,
      change: change.change,
      at: outcome.at,
      oldPrice: priceText(rowBefore(change)),
      newPrice: priceText(record),
      formerName: formerNameOf(change) ? rowWords(formerNameOf(change)) : undefined,
      words: rowWords(record ? fieldsText(record) : `${outcome.answer?.title ?? ''} ${urlText(url)}`, ...values),
      data: { ...change, record: record && shortened(record) },
    };
  });

/** Goes before the token of a part that was asked for in vain. */
export const FAILED_PART = '!';

/** What a browser fetched for its pages has no item among the job's URLs, so only the catalog can find it. */
export function partEntries({ kind, url, post, answer, missing = [] }: Outcome, tokenOf: Tokenizer): Row[] {
  const failed = (url: string): Row => ({ token: FAILED_PART + tokenOf(url), data: {} });
  const got = (url: string, data: Capture, status: number): Row =>
    status < 400 ? { token: tokenOf(url), data } : failed(url);
  const own = kind !== 'part' || post ? [] : [answer ? got(url, answer.body, answer.status) : failed(url)];
  const kept = (answer?.parts ?? []).filter((part) => !part.post);
  return [...own, ...kept.map((part) => got(part.url, part, part.status)), ...missing.map(({ url }) => failed(url))];
}
