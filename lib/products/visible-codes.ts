import type { Cards } from './cards.ts';
import { distance, type PageLayout } from './layout.ts';
import { textOf, type OutlineNode } from './outline.ts';
import { BRAND_LABEL, GTIN_LABEL, LOOSE_SKU_LABEL, MPN_LABEL, SKU_LABEL } from './vocabulary.ts';

export interface Codes {
  /** Printed under a label, or in an element with a name, that can only mean the shop's code for the product. */
  sku?: string;
  /** Printed under a vaguer label or name. */
  looseSku?: string;
  gtin?: string;
  mpn?: string;
  brand?: string;
}

const LABELS = [
  ['gtin', GTIN_LABEL],
  ['mpn', MPN_LABEL],
  ['sku', SKU_LABEL],
  ['looseSku', LOOSE_SKU_LABEL],
] as const;
const ANY_LABEL = new RegExp(LABELS.map(([, { source }]) => source).join('|'), 'i');

const CODE =
  /^[\s.:：#№°‎‏–-]*((?:[A-Z]{1,4} (?=\d))?[A-Za-z\d][\w./+-]{0,39}(?: \d{2,4}(?=$|\n| \d)){0,3})(?![\p{L}\d%]|,\d)/u;
/** Capitals and digits in groups, or words joined into one. */
const ODD_CODE = /^(?:(?=.*\d)[A-Z\d][A-Z\d./-]*(?: [A-Z\d][A-Z\d./-]*){1,3}|[a-z]{2,}(?:[_-][a-z]{2,})+)$/;
const MAX_LABEL_CHARACTERS = 20;
const SURE_NAMES = /\b(?:product|article) (?:code|number|reference|sku)$/;
const SKU_NAMES = /\b(?:sku|reference)\b|\b(?:product|item|article|art) ?(?:code|number|no|nr|ref\w*)\b/;

/** The codes that the page prints for its own product. Of several, the nearest to the title. */
export function findCodes(page: PageLayout, cards: Cards): Codes {
  const codes: Codes = {};
  const distances: Partial<Record<keyof Codes, number>> = {};
  const offer = (kind: keyof Codes, value: string | undefined, box: OutlineNode) => {
    const far = distance(page.title, box) + (page.settingOf(box).hidden ? 5000 : 0);
    if (!value || far >= (distances[kind] ?? Infinity) || cards.contain(box)) return;
    codes[kind] = value;
    distances[kind] = far;
  };

  page.phrases.forEach(({ text, box, start }, at) => {
    const { aside, hidden, linked } = page.settingOf(box);
    if (aside || linked || text.length > 120) return;
    const following = (from: number) => page.text.slice(start + from, start + from + 70);
    if (box.names && !text.includes(' ') && SKU_NAMES.test(box.names)) {
      offer(SURE_NAMES.test(box.names) && !hidden ? 'sku' : 'looseSku', codeAt(textOf(page, box, 70)), box);
    }
    const brand = text.length < 50 && BRAND_LABEL.exec(text);
    if (brand) offer('brand', brandAt(text.slice(brand[0].length), page.phrases[at + 1]?.text), box);
    if (text.length > MAX_LABEL_CHARACTERS && !/\d/.test(text) && !/\d/.test(following(0))) return;
    if (!ANY_LABEL.test(text)) return;
    for (const [kind, pattern] of LABELS) {
      const label = pattern.exec(text);
      if (!label) continue;
      const end = label.index + label[0].length;
      const whole = kind === 'sku' ? wholeCode(text.slice(end), page.phrases[at + 1]?.text) : undefined;
      offer(kind, whole ?? codeAt(following(end), kind === 'sku'), box);
    }
  });
  return codes;
}

/** A code has a digit, or else capitals only after a sure label: "Item number of packs" gives none. */
function codeAt(text: string, isSure = false): string | undefined {
  const code = CODE.exec(text)?.[1]?.replace(/[./-]+$/, '');
  // "Item Height0.9" is a table's label run into its value.
  if (!code || code === 'N/A' || (!isSure && /^[A-Z][a-z]{3,}[\d.]+$/.test(code))) return undefined;
  return (/\d/.test(code) && code.length >= (isSure ? 2 : 3)) || (isSure && /^[A-Z][A-Z_-]{3,}$/.test(code))
    ? code
    : undefined;
}

/** What would not pass for a code in running text does where it is all that follows a label. */
function wholeCode(rest: string, next = ''): string | undefined {
  const value = rest.replace(/^[\s.:：#]+/, '') || next;
  const isCode = ODD_CODE.test(value) || (/[:：]/.test(rest) && /^[A-Z]{3}$/.test(value));
  return isCode && value.length <= 40 ? value : undefined;
}

function brandAt(rest: string, next = ''): string | undefined {
  const brand = /^ ?[:：] ?(.+)/.exec(rest)?.[1] ?? (/^ ?[:：]$/.test(rest) ? next : undefined);
  return brand && brand.length <= 40 ? brand : undefined;
}

const ID_NAME =
  /^(?:data-)?(?:(?:product|prod|item|article|goods|p)[_-]?(?:id|sku|code|number)|id[_-]product|product|sku(?:[_-]?id)?|asin|add-to-cart)$/i;

/**
 * The code by which the page's forms and scripts know the product. Neighbours have one too, so it must be in the
 * page's address, or beside the buy button.
 */
export function findFormCode(page: PageLayout, addresses: URL[]): string | undefined {
  const inAddress = new Set(addresses.flatMap((url) => `${url.pathname}${url.search}`.match(/[a-z\d]+|\d+/gi) ?? []));
  for (const word of [...inAddress]) inAddress.add(word.replace(/^[a-z]+/i, ''));
  const anchor = page.buttons[0]?.box;
  let best: { code: string; score: number } | undefined;
  for (const box of page.boxes) {
    const { name = '', value } = box.attributes;
    const pairs =
      box.tag === 'input' || name === 'add-to-cart' ? [[name, value] as const] : Object.entries(box.attributes);
    for (const [key, code] of pairs) {
      if (!code || !ID_NAME.test(key) || !/^(?=.*\d)[\w./-]{2,40}$/.test(code)) continue;
      const isNear = anchor && !page.settingOf(box).aside && Math.abs(box.start - anchor.start) < 300;
      if (!isNear && !inAddress.has(code)) continue;
      const score = (inAddress.has(code) ? 2 : 0) + (/sku/i.test(key) ? 1 : 0) + 1 / (2 + distance(anchor, box));
      if (score > (best?.score ?? 0)) best = { code, score };
    }
  }
  return best?.code;
}

/** A long number in the page's address that the page also prints. */
export function findPrintedAddressCode(page: PageLayout, addresses: URL[]): string | undefined {
  const numbers = addresses.flatMap((url) => url.pathname.match(/(?<![a-z\d])\d{6,20}(?![a-z\d])/gi) ?? []);
  return numbers.slice(-4).findLast((number) => page.text.includes(number));
}
