/** A run's alerts in words, packed into messages of a size that a service takes. */
import type { Notice } from '../../pipeline/plugins/define.ts';
import { type Change, shopOf, type Value } from '../../pipeline/records.ts';
import { counted, figure } from '../../wording.ts';

/** Stored while it waits to be sent. The title holds no crawled text. */
export interface Message {
  title: string;
  text: string;
  /** How many changes it tells of. */
  changes: number;
}

export interface DigestFormat {
  /** The longest `text`, in bytes of UTF-8. */
  bytes: number;
  /** The most messages of a digest. The changes that do not fit are counted. */
  messages: number;
  /** Keeps the service from reading a text as its markup. */
  escape(text: string): string;
  link(url: string): string;
}

export interface Digest {
  job: string;
  run: number;
  notices: Notice[];
  /** The first changes, and how many there are in all. */
  changes: Change[];
  count: number;
}

const LONGEST_NAME = 100;
const LONGEST_VALUE = 160;
const LONGEST_URL = 800;
const MOST_FIELDS = 3;
const ROOM_FOR_LAST_LINE = 250;
const ZERO_WIDTH_SPACE = '\u200b';

/** One short line, in which no client finds a mention, an address or a link. */
function inert(value: Value | undefined, longest = LONGEST_VALUE): string {
  const text = typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? 'none');
  const letters = [
    ...text
      .slice(0, 4 * longest)
      .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ')
      .trim(),
  ];
  const line = letters.length > longest ? `${letters.slice(0, longest - 1).join('')}…` : letters.join('');
  return line.replace(/@|:(?=\/\/)|(?<=\S)\.(?=\p{L}{2})/gu, `$&${ZERO_WIDTH_SPACE}`);
}

const money = (amount: Value | undefined): string =>
  typeof amount === 'number' && Number(amount.toFixed(2)) === amount ? amount.toFixed(2) : inert(amount);

const inCurrency = (amount: Value | undefined, currency: Value | undefined): string =>
  currency && (amount ?? null) !== null ? `${money(amount)} ${inert(currency, 10)}` : money(amount);

function stepOf(
  { record, fields, alerts }: Change,
  field: string,
  from: Value | undefined,
  to: Value | undefined,
): string {
  if (!/price$/i.test(field)) return `${field} ${inert(from)} → ${inert(to)}`;
  const now = inCurrency(to, record?.currency);
  // What a rule measured is in one currency, whichever the run before had.
  const isMeasured = alerts?.some((alert) => alert.field === field && alert.to !== undefined);
  if (fields?.currency?.from && !isMeasured) return `${field} ${inCurrency(from, fields.currency.from)} → ${now}`;
  const share = typeof from === 'number' && typeof to === 'number' && from > 0 ? Math.round((to / from - 1) * 100) : 0;
  return `${field} ${money(from)} → ${now}${share ? ` (${share > 0 ? '+' : ''}${share}%)` : ''}`;
}

/** What the rules measured comes first, since it may reach further back than the change itself. */
function detailsOf(change: Change): string[] {
  const { record, fields = {}, alerts = [] } = change;
  const measured = alerts.filter(({ to }) => to !== undefined);
  const steps = new Map(measured.toReversed().map(({ field, from, to }) => [field!, { from, to }]));
  for (const field of ['price', 'availability', ...Object.keys(fields)])
    if (fields[field] && !steps.has(field) && !(field === 'currency' && fields.price)) steps.set(field, fields[field]);
  const isBack = alerts.some(({ field }) => field);
  const shown = [...steps].slice(0, MOST_FIELDS);
  return [
    ...(change.change === 'changed' ? [] : [change.change === 'removed' ? 'removed' : isBack ? 'listed again' : 'new']),
    ...alerts.filter(({ rule }) => / (gains|loses) /.test(rule)).map(({ rule }) => inert(rule)),
    ...shown.map(([field, { from, to }]) => stepOf(change, inert(field, 40), from, to)),
    ...(record?.price === undefined || steps.has('price') ? [] : [inCurrency(record.price, record.currency)]),
    ...(steps.size > shown.length ? [counted(steps.size - shown.length, 'more field')] : []),
  ];
}

const addressOf = (url: string, { link }: DigestFormat): string =>
  link(url).length > LONGEST_URL ? '(its link is too long)' : link(url);

/** A notice's page gets a link that works, on a line of its own. */
function noticeEntryOf({ text, url }: Notice, format: DigestFormat): string {
  const words = inert(url ? text.replace(url, 'this page') : text, 300).replaceAll(`.${ZERO_WIDTH_SPACE}`, '.');
  return format.escape(words) + (url ? `\n${addressOf(url, format)}` : '');
}

function entryOf(change: Change, format: DigestFormat): string {
  const { escape, bytes } = format;
  const { url, record } = change;
  const name = record?.name ?? record?.title;
  const variant = record?.variant ?? record?.sku;
  const what = [name && inert(name, LONGEST_NAME), variant && variant !== name && `(${inert(variant, LONGEST_NAME)})`];
  const heading = [shopOf(url), what.filter(Boolean).join(' ')].filter(Boolean).join(': ');
  const address = addressOf(url, format);
  let words = [...`${heading}\n${detailsOf(change).join(', ')}`];
  const entry = (): string => `${escape(words.join(''))}\n${address}`;
  while (Buffer.byteLength(entry()) > bytes - ROOM_FOR_LAST_LINE) words = [...words.slice(0, -21), '…'];
  return entry();
}

export function messagesOf({ job, run, notices, changes, count }: Digest, format: DigestFormat): Message[] {
  const entries = [
    ...notices.map((notice) => noticeEntryOf(notice, format)),
    ...changes.map((change) => entryOf(change, format)),
  ];
  const parts: { texts: string[]; bytes: number; changes: number }[] = [];
  let left = notices.length + count;
  for (const [index, entry] of entries.entries()) {
    const bytes = Buffer.byteLength(entry) + 2;
    const room = format.bytes - (parts.length === format.messages ? ROOM_FOR_LAST_LINE : 0);
    if ((parts.at(-1)?.bytes ?? Infinity) + bytes > room) {
      if (parts.length === format.messages) break;
      parts.push({ texts: [], bytes: 0, changes: 0 });
    }
    const part = parts.at(-1)!;
    part.texts.push(entry);
    part.bytes += bytes;
    part.changes += Number(index >= notices.length);
    left--;
  }
  const rest = `And ${figure(left)} more: gossamer export ${job} --run ${run} --format changes`;
  if (left > 0) parts.at(-1)!.texts.push(format.escape(rest));
  const summary = [notices.length > 0 && counted(notices.length, 'notice'), count > 0 && counted(count, 'change')];
  const title = `${job}, run ${run}: ${summary.filter(Boolean).join(' and ')}`;
  return parts.map(({ texts, changes }, index) => ({
    title: parts.length > 1 ? `${title} (${index + 1}/${parts.length})` : title,
    text: texts.join('\n\n'),
    changes,
  }));
}
