/** Digits and separators, as the world writes them. */

/** No price is longer, and the limit bounds the work on hostile text. */
const MAX_CHARACTERS = 1000;
/** A space joins digits only as a thousands separator, or between the decimal separator and the cents. */
export const NUMBER =
  /(?:(?<![\p{L}\d])\.(?=\d))?\d+(?:[.,'’]\d+|[.,] \d{2,3}(?!\d)| ?[.,]\d+|(?<![.,]\d\d) \d{3}(?!\d))*/gu;

const SCALES: [RegExp, number][] = [
  [/^(?:[kK]| ?(?:тыс\.?|tys\.|rb|ribu))(?![\p{L}\d])|^ ?[千천]/u, 1e3],
  [/^ ?[万萬만]/, 1e4],
  [/^ ?(?:lakhs?|lacs?)\b/i, 1e5],
  [/^(?:[mM]| ?(?:[mM]illion(?:s|en)?|Mio\.?|mln|млн\.?|juta|triệu))(?![\p{L}\d²³])/u, 1e6],
  [/^ ?(?:crores?|cr)\b/i, 1e7],
  [/^ ?[億亿억]/, 1e8],
  [/^ ?(?:bn|billion|Mrd|млрд)(?!\p{L})/iu, 1e9],
];

/** One kind of space, digit and separator. */
export function normalise(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .slice(0, MAX_CHARACTERS)
    .replace(/[٠-٩۰-۹０-９]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(/[٬，]/g, ',')
    .replace(/[٫．]/g, '.')
    .replace(
      /(?<![\d.,])(\d{1,4})[万萬만] ?(\d{1,4}|\d,\d{3})(?=[円元원])/g,
      (_, high, low) => high + low.replace(',', '').padStart(4, '0'),
    );
}

/** Reads digits and separators. With no hint, a lone separator before three digits marks thousands. */
export function parseAmount(written: string, decimalSeparator = guessSeparator(written)): number {
  const point = decimalSeparator ? written.lastIndexOf(decimalSeparator) : -1;
  const digits = (part: string) => part.replace(/\D/g, '');
  return Number(point < 0 ? digits(written) : `${digits(written.slice(0, point))}.${digits(written.slice(point))}`);
}

function guessSeparator(written: string): string | undefined {
  const [, whole = '', separator = '', fraction = ''] = /^(.*)([.,]) ?(\d+)$/.exec(written) ?? [];
  const marksThousands = fraction.length === 3 && !/^0?$/.test(whole) && !whole.includes(separator === '.' ? ',' : '.');
  return marksThousands ? undefined : separator;
}

/** The word that multiplies a number, as in `$120k` and `3万円`, if the text starts with one. */
export function scaleAt(text: string): { factor: number; length: number } | undefined {
  const [pattern, factor] = SCALES.find(([pattern]) => pattern.test(text)) ?? [];
  return pattern && { factor: factor!, length: pattern.exec(text)![0].length };
}

/** Rounding drops the noise of binary fractions. */
export const scaled = (amount: number, factor: number): number => Number((amount * factor).toPrecision(15));
