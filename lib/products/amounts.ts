import { currencyCode, findSigns, type Sign } from './currency.ts';
import { holds, lineage, type OutlineNode, type Outline, type Phrase } from './outline.ts';
import { normalise } from './numbers.ts';
import { readAmounts } from './written-amounts.ts';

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
/** Dollars, pesos, crowns, rupees, yen and yuan. */
const SHARING_CODES = /^(?:..D|MXN|ARS|CLP|COP|UYU|..K|..R|JPY|CNY)(?<!EUR)$/;
export const PRICE_NAMES = /price|preis|prix|precio|prezzo|preco|prijs|\b(?:pris|cena|pret|fiyat|cost|amount|money)\b/;

/** Numbers beside a currency sign, or alone in an element named as a price. */
export function findAmounts({ phrases, text: whole }: Outline, language: string): Amount[] {
  const amounts: Amount[] = [];
  for (let at = 0; at < phrases.length && amounts.length < MAX_AMOUNTS; at++) {
    const first = phrases[at] as Phrase;
    if (first.text.length > MAX_PHRASE_CHARACTERS || !/[\d٠-٩۰-۹０-９]/.test(first.text)) continue;
    const lead = signBeside(first, phrases[at - 1]);
    const { text: joined, used } = joinCents(first, phrases.slice(at + 1, at + 3), whole);
    at += used;
    const last = phrases[at] as Phrase;
    const trail = signBeside(last, phrases[at + 1]);
    const text = normalise(`${lead}${joined}${trail}`);
    const isBare = /^[\d., ']+[-–]?$/.test(text) && lineage(first.box, 2).some((box) => PRICE_NAMES.test(box.names));
    if (!isBare && findSigns(text).next().done) continue;

    const place = (offset: number) => first.start + offset - lead.length;
    for (const { amount, sign, start: from, end: to } of readAmounts(text, { language })) {
      if (!(sign || isBare) || !(amount > 0 && amount < 1e12) || /[-−]\d/.test(text.slice(from, to))) continue;
      const tail =
        to > lead.length + joined.length ? phrases[at + 1] : to === lead.length + joined.length ? last : undefined;
      const start = from < lead.length ? (phrases[at - used - 1] as Phrase).start : place(from);
      const end = tail ? tail.start + tail.text.length : place(to);
      amounts.push({
        amount,
        symbol: codeBeside(whole, start, end, sign) ?? sign?.written,
        box: first.box,
        start,
        end,
      });
    }
  }
  return amounts;
}

/** `$35.00 CAD` and `SEK 99 kr` say which of the currencies with that sign is meant. */
function codeBeside(text: string, start: number, end: number, sign: Sign | undefined): string | undefined {
  if (!sign || currencyCode(sign.written)) return undefined;
  const after = /^\s?\(?([A-Z]{3})\b(?! ?\$?\d)/.exec(text.slice(end, end + 9))?.[1];
  const before = /\b([A-Z]{3})\s?$/.exec(text.slice(Math.max(0, start - 5), start))?.[1];
  return [after, before].find((code) => code && SHARING_CODES.test(code) && currencyCode(code));
}

/** The text of a neighbouring phrase, if it is a currency sign that belongs with this one. */
function signBeside(phrase: Phrase, neighbour: Phrase | undefined): string {
  if (!neighbour || neighbour.text.length > 6 || /\d/.test(neighbour.text) || !isBeside(phrase, neighbour)) return '';
  const [sign] = findSigns(neighbour.text);
  return sign && sign.written.length >= neighbour.text.replace(/[\s.,*–-]/g, '').length ? sign.written : '';
}

/** Shops set cents in an element of their own, with or without a separator: `19<sup>99</sup>`, `19<sup>€99</sup>`. */
function joinCents(first: Phrase, following: Phrase[], text: string): { text: string; used: number } {
  if (!/[.,]\d\d?\D{0,4}$/.test(first.text)) {
    for (const used of [1, 2]) {
      const rest = following.slice(0, used);
      if (!rest.every((phrase) => isBeside(first, phrase))) break;
      const [, whole, sign = '', cents, unit = ''] =
        /^([^|]*\d) ?([€$£]?)[.,]?\|[.,]?([€$£]?\|?[.,]? ?\d\d)( ?[^\d%|]{0,4})$/.exec(
          [first, ...rest].map((phrase) => phrase.text).join('|'),
        ) ?? [];
      if (!whole || !cents) continue;
      // `€15` after a size or a code, or on a line of its own, is a price and not cents.
      if (/^[€$£]/.test(cents) && (/[^\d., ]/.test(whole) || text[rest[0]!.start - 1] === '\n')) continue;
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
