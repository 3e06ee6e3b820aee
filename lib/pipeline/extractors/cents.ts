/** Shops set cents in an element of their own, so that only a style parts them from the amount: `$12<sup>99</sup>`. */
import { findSigns } from '../../products/currency.ts';

/** Noncharacters, which no text has. They stand before two digits that are raised, named as cents, or merely set apart. */
const [RAISED, NAMED, APART] = ['\ufdd2', '\ufdd3', '\ufdd4'];
const MARKS = /[\ufdd2-\ufdd4]+/g;
const MARKED = /(?<=\d)(\s{0,200})([\ufdd2-\ufdd4][\s\ufdd2-\ufdd4]{0,200})(?=\d\d(?!\d))/g;
const CENTS_NAMES = /(?<![a-z])(?:cents?|fraction|decimals?|pence)(?![a-z])/i;

const isSign = (word = ''): boolean => [...findSigns(word)].some(({ written }) => written === word);

/** What goes before an element's text, for `joinCents` to judge. A raised link is a footnote's number. */
export function centsMark(name: string, classes: string | undefined, text: string, holdsLink: () => boolean): string {
  const digits = text.length <= 200 && /^[\s\ufdd2-\ufdd4]*\d\d\s*([^\s\d]{1,4})?\s*$/.exec(text);
  if (!digits || (digits[1] && digits[1] !== '*' && !isSign(digits[1])) || holdsLink()) return '';
  return CENTS_NAMES.test(classes?.replace(/(?<=[a-z])(?=[A-Z])/g, ' ') ?? '')
    ? NAMED
    : name === 'sup'
      ? RAISED
      : APART;
}

/** Puts a decimal separator where a mark follows a whole amount of money, so `10<sup>12</sup>` gets none unless `isPrice`. */
export function joinCents(text: string, isPrice: boolean): string {
  if (text.search(MARKS) < 0) return text;
  const joined = text.replace(MARKED, (written, gap: string, marks: string, at: number) => {
    const plain = (from: number, to: number): string => text.slice(Math.max(0, from), to).replace(MARKS, '');
    const [, lead, whole] =
      /(?:^|\s|(\p{Sc}|\p{L}+\.?)\s*)(\d{1,3}(?:[.,'’]\d{3})+|\d+)$/u.exec(plain(at - 80, at)) ?? [];
    const rest = plain(at + written.length + 2, at + written.length + 80).trim();
    const isMoney = isPrice || marks.includes(NAMED) || isSign(lead) || isSign(/^(?:\p{Sc}|\p{L}+)/u.exec(rest)?.[0]);
    const isBeside = /[\ufdd2\ufdd3]/.test(marks) || !/\s/.test(gap + marks) || (isPrice && isSign(rest));
    return whole && isMoney && isBeside ? (whole.includes('.') ? ',' : '.') : written;
  });
  return joined.replace(MARKS, '');
}
