import { currencyCode, findSigns } from './currency.ts';
import { holds, lineage, type OutlineNode, type Outline, type Phrase } from './outline.ts';
import { NUMBER, normalise, parseAmount, separatorFor } from './price.ts';

/** An amount of money that a page shows, and its place in the page's text. */
export interface Amount {
  amount: number;
  symbol: string | undefined;
  box: OutlineNode;
  start: number;
  end: number;
}

const MAX_PHRASE_CHARACTERS = 160;
const MAX_AMOUNTS = 2000;
export const PRICE_NAMES = /price|preis|prix|precio|prezzo|preco|prijs|\b(?:pris|cena|pret|fiyat|cost|amount|money)\b/;

/** Numbers beside a currency sign, or alone in an element named as a price. */
export function findAmounts({ phrases }: Outline): Amount[] {
  const amounts: Amount[] = [];
  for (let at = 0; at < phrases.length && amounts.length < MAX_AMOUNTS; at++) {
    const first = phrases[at] as Phrase;
    if (first.text.length > MAX_PHRASE_CHARACTERS || !/[\d٠-٩۰-۹０-９]/.test(first.text)) continue;
    const lead = signBeside(first, phrases[at - 1]);
    const { text: joined, used } = joinCents(first, phrases.slice(at + 1, at + 3));
    at += used;
    const last = phrases[at] as Phrase;
    const trail = signBeside(last, phrases[at + 1]);
    const text = normalise(`${lead}${joined}${trail}`);
    const signs = [...findSigns(text)];
    const isBare = /^[\d., ']+[-–]?$/.test(text) && lineage(first.box, 2).some((box) => PRICE_NAMES.test(box.names));
    if (signs.length === 0 && !isBare) continue;

    const place = (offset: number) => first.start + offset - lead.length;
    for (const { 0: written, index } of text.matchAll(NUMBER)) {
      const end = index + written.length;
      const sign =
        signs.find((sign) => sign.end <= index && /^[ .:]{0,2}$/.test(text.slice(sign.end, index))) ??
        signs.find((sign) => sign.start >= end && /^(?:[.,:]?[-–]{1,2})? ?$/.test(text.slice(end, sign.start)));
      const amount = parseAmount(written, separatorFor(currencyCode(sign?.written), written));
      if (!(sign || isBare) || !(amount > 0 && amount < 1e12) || /^ ?%/.test(text.slice(end))) continue;
      if (sign) signs.splice(signs.indexOf(sign), 1);
      const to = Math.max(end, sign?.end ?? 0);
      const tail =
        to > lead.length + joined.length ? phrases[at + 1] : to === lead.length + joined.length ? last : undefined;
      const from = Math.min(index, sign?.start ?? index);
      amounts.push({
        amount,
        symbol: sign?.written,
        box: first.box,
        start: from < lead.length ? (phrases[at - used - 1] as Phrase).start : place(from),
        end: tail ? tail.start + tail.text.length : place(to),
      });
    }
  }
  return amounts;
}

/** The text of a neighbouring phrase, if it is a currency sign that belongs with this one. */
function signBeside(phrase: Phrase, neighbour: Phrase | undefined): string {
  if (!neighbour || neighbour.text.length > 6 || /\d/.test(neighbour.text) || !isBeside(phrase, neighbour)) return '';
  const [sign] = findSigns(neighbour.text);
  return sign && sign.written.length >= neighbour.text.replace(/[\s.,*–-]/g, '').length ? sign.written : '';
}

/** Shops set cents in an element of their own, with or without a separator: `19<sup>99</sup>`, `19<sup>€99</sup>`. */
function joinCents(first: Phrase, following: Phrase[]): { text: string; used: number } {
  if (!/[.,]\d\d?\D{0,4}$/.test(first.text)) {
    for (const used of [1, 2]) {
      const rest = following.slice(0, used);
      if (!rest.every((phrase) => isBeside(first, phrase))) break;
      const [, whole, sign = '', cents, unit = ''] =
        /^(.*\d) ?([€$£]?)[.,]?\|[.,]?([€$£]?\|?[.,]? ?\d\d)( ?[^\d%|]{0,4})$/.exec(
          [first, ...rest].map((phrase) => phrase.text).join('|'),
        ) ?? [];
      if (!whole || !cents) continue;
      const euros = whole.replace(/(?<=\d)[., ](?=\d{3})/g, '');
      return { text: `${euros}.${cents.slice(-2)}${sign}${cents.replace(/[^€$£]/g, '')}${unit}`, used: rest.length };
    }
  }
  return { text: first.text, used: 0 };
}

function isBeside(a: Phrase, b: Phrase): boolean {
  const common = lineage(a.box, 3).find((box) => holds(box, b.box));
  return common !== undefined && (common === a.box || common === b.box || common.end - common.start <= 40);
}
