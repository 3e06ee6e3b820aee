/** Price histories. */
import type { ChangeRow } from '../../archive/rows.ts';
import { type Fields, type RecordRow, rowBefore } from '../../pipeline/records.ts';
import { minuteOf } from '../../wording.ts';
import type { PricesSince } from '../../query/catalog/catalog.ts';
import { changesOfRecord, movedPricesIn, recordsWith } from '../../query/catalog/queries.ts';
import { PRICE } from '../../query/catalog/row-text.ts';
import { stepsChart } from '../html/charts.ts';
import { badge, idOf, soft, subline, wordsAttribute } from '../html/elements.ts';
import { type Content, type Html, markup } from '../html/markup.ts';
import type { Context } from './context.ts';
import { listSection } from './lists.ts';
import { ageBadge, priceOf, recordLink, shown, wordsFor } from './records.ts';

/** A record as it was from some time on. One that had been removed has no fields. */
export interface Offer {
  at: number;
  fields?: Fields;
  /** It held until the next offer, since a time that is not known. */
  isUndated?: true;
}

type Priced = Offer & { fields: { price: number } };

const isPriced = (offer: Offer): offer is Priced => typeof offer.fields?.price === 'number';
const dayOf = (at: number): string => minuteOf(at).slice(0, 10);

const timeOf = (at: number): Html => markup`<time datetime="${new Date(at).toISOString()}">${minuteOf(at)}</time>`;

function offerText({ fields }: Offer): string {
  if (!fields) return 'Removed';
  const stock = fields.availability && fields.availability !== 'InStock' ? `, ${shown('', fields.availability)}` : '';
  return (fields.price === undefined || fields.price === null ? 'No price' : priceOf(fields)) + stock;
}

export const withoutRepeats = (offers: Offer[]): Offer[] =>
  offers.filter((offer, at) => at === 0 || offerText(offer) !== offerText(offers[at - 1]!));

/** The latest price against the one before it. Amounts in two currencies are not compared. */
function trendOf(offers: Offer[]): Content {
  const now = offers.at(-1)!;
  if (!isPriced(now)) return false;
  const before = offers.filter(isPriced).findLast(({ fields }) => priceOf(fields) !== priceOf(now.fields));
  if (!before) return false;
  if (before.fields.currency !== now.fields.currency) return subline(`was ${priceOf(before.fields)}`);
  const [from, to] = [before.fields.price, now.fields.price];
  const percent = from === 0 ? '' : `${Math.abs((100 * (to - from)) / from).toFixed(1)}%`;
  return markup`<small class="subline trend ${to < from ? 'good' : 'warn'}">${to < from ? '↓' : '↑'} ${percent} at the last change</small>`;
}

/** Only prices in the latest currency are drawn. The last goes on a little past `until`, so that it shows as a line. */
function chartOf(offers: Offer[], until: number): Content {
  const currency = offers.findLast(isPriced)?.fields.currency;
  const changedAt = offers.at(-1)!.at;
  const start =
    offers[0]!.at - (offers[0]!.isUndated ? Math.max(1, (Math.max(until, changedAt) - offers[0]!.at) / 5) : 0);
  const end = Math.max(until, changedAt + (Math.max(until, changedAt) - start) / 5, start + 1);
  const steps = offers.flatMap((offer, at) =>
    isPriced(offer) && offer.fields.currency === currency
      ? { from: at === 0 ? start : offer.at, to: offers[at + 1]?.at ?? end, value: offer.fields.price }
      : [],
  );
  if (steps.length === 0) return false;
  const label = `From ${PRICE.format(steps[0]!.value)} to ${PRICE.format(steps.at(-1)!.value)}${isPriced(offers.at(-1)!) ? '' : `, then: ${offerText(offers.at(-1)!)}`}`;
  return stepsChart(label, isPriced(offers.at(-1)!) ? 'calm' : 'quiet', steps, [start, end]);
}

/** `offers` are in order of time, and there is at least one. */
export function priceFigure(offers: Offer[], until: number, caption: Content, remark: Content): Html {
  const [first, now] = [offers[0]!, offers.at(-1)!];
  const state = isPriced(now)
    ? markup`<ins>${offerText(now)}</ins>`
    : badge(now.fields ? 'warn' : 'bad', offerText(now));
  return markup`<figcaption class="ends"><span>${caption}</span><span>${state} ${trendOf(offers)}</span></figcaption>${remark}
${chartOf(offers, until)}
<p class="ends"><small>${offerText(first)} ${first.isUndated ? 'before' : 'on'} ${dayOf(first.isUndated ? offers[1]!.at : first.at)}</small><small>${offers.length > 1 ? `changed ${dayOf(now.at)}` : 'unchanged since'}</small></p>`;
}

/** What a record's first known change began from. It dates from the record's start only if no change can be missing. */
function offerBefore(first: ChangeRow & { run: number }, since: PricesSince | undefined): Offer {
  const [fields, firstSeen, at] = [rowBefore(first), Date.parse(String(first.record!.firstSeen)), Date.parse(first.at)];
  if (first.run <= 2 || (since && since.run <= 2)) return { at: firstSeen, fields };
  if (since && first.run > since.run) return { at: Math.max(firstSeen, since.startedAt), fields };
  return { at: at - 1, fields, isUndated: true };
}

function offersOf(
  changes: (ChangeRow & { run: number })[],
  current: RecordRow | undefined,
  since?: PricesSince,
): Offer[] {
  const first = changes[0]!;
  const offers: Offer[] = changes.map(({ change, at, record }) => ({
    at: Date.parse(at),
    fields: change === 'removed' ? undefined : record,
  }));
  if (first.change !== 'added') offers.unshift(offerBefore(first, since));
  // A better extractor may read another price, which is no change.
  if (current) offers.push({ at: Math.max(offers.at(-1)!.at, Date.parse(String(current.lastSeen))), fields: current });
  // An undated offer that its change left as it was takes that change's date.
  return withoutRepeats(
    offers[0]!.isUndated && offerText(offers[0]!) === offerText(offers[1]!) ? offers.slice(1) : offers,
  );
}

function card(context: Context, key: string, words: string | undefined): Html {
  const { catalog, run } = context;
  const [changes, [current]] = [changesOfRecord(catalog, key), recordsWith(catalog, 'key', key)];
  const [offers, record] = [offersOf(changes, current, catalog.pricesSince), current ?? changes.at(-1)!.record!];
  // The line ends where the price was last seen.
  const until = current ? Date.parse(String(current.lastSeen)) : (run.endedAt ?? offers.at(-1)!.at);
  const values = offers.map(
    (offer) => markup`<li>${soft(offer.isUndated ? 'Earlier' : timeOf(offer.at))} ${offerText(offer)}</li>`,
  );
  const id = idOf('price', key);
  return markup`<div id="${id}"${wordsAttribute(wordsFor(context, words))}><figure>${priceFigure(offers, until, recordLink(context, record), offers.at(-1)!.fields && ageBadge(context, record))}</figure>
<details id="${id}-values"><summary>Values</summary><ul class="lines">${values}</ul></details></div>`;
}

export function pricesSection(context: Context): Promise<Content> {
  const { catalog, query, served } = context;
  const { run: since = 1, followsDeleted } = catalog.pricesSince ?? {};
  const rest = followsDeleted
    ? `Run ${since - 1} has been deleted, so these charts begin with run ${since}.`
    : `These charts leave out the moves before run ${since}. ${served ? 'A record’s own view has' : '"gossamer history" gives'} its whole history.`;
  return listSection(context, {
    id: 'prices',
    title: 'Price history',
    noun: ['price has moved', 'prices have moved'],
    view: 'prices',
    lead: since > 2 && markup`<p class="soft">${rest}</p>`,
    read: (window) => movedPricesIn(catalog, query, window),
    render: (rows) => markup`<div class="cards">${rows.map(({ row, words }) => card(context, row, words))}</div>`,
  });
}
