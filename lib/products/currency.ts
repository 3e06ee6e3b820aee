/** Signs and words by the currency they stand for. One that several countries use is in SHARED instead. */
const SIGNS: Record<string, string> = {
  AED: 'د.إ Dhs',
  AFN: '؋',
  ALL: 'Lek Lekë',
  AMD: '֏',
  AUD: 'A$ AU$',
  AZN: '₼',
  BAM: 'KM',
  BDT: '৳',
  BGN: 'лв. лв',
  BHD: 'BD د.ب',
  BIF: 'FBu',
  BRL: 'R$',
  BTN: 'Nu.',
  BZD: 'BZ$',
  CAD: 'C$ CA$ CAD$ CAN$ CDN$',
  CHF: 'Fr. SFr. SFr',
  CNY: '人民币 RMB CN¥',
  CRC: '₡',
  CUC: 'CUC$',
  CZK: 'Kč',
  DJF: 'Fdj',
  DOP: 'RD$',
  DZD: 'دج د.ج',
  EGP: 'E£ ج.م جنيه',
  ERN: 'Nfk',
  EUR: '€ euro euros',
  GBP: '£ ￡',
  GEL: '₾ ლარი',
  GHS: 'GH₵ ₵',
  HKD: 'HK$',
  HRK: 'kn',
  HUF: 'Ft',
  IDR: 'Rp',
  ILS: '₪ ש״ח ש"ח',
  INR: '₹ र',
  IRR: 'ریال',
  JMD: 'J$',
  JPY: '円 yen',
  KES: 'KSh',
  KHR: '៛',
  KRW: '₩ 원',
  KWD: 'KD د.ك',
  KZT: '₸ тг',
  LAK: '₭',
  MAD: 'د.م',
  MKD: 'ден',
  MNT: '₮',
  MOP: 'MOP$',
  MXN: 'MX$',
  MYR: 'RM',
  NGN: '₦',
  NZD: 'NZ$',
  PAB: 'B/.',
  PEN: 'S/. S/',
  PHP: '₱',
  PLN: 'zł zl',
  PYG: '₲',
  QAR: 'ر.ق',
  RON: 'lei',
  RSD: 'dinara din дин',
  RUB: '₽ руб. руб р.',
  SAR: 'ر.س',
  SGD: 'S$',
  THB: '฿ บาท',
  TND: 'DT د.ت',
  TRY: '₺ TL',
  TTD: 'TT$',
  TWD: 'NT$',
  TZS: 'TSh',
  UAH: '₴ грн. грн',
  UGX: 'USh',
  USD: 'US$',
  UYU: '$U',
  VND: '₫ đ VNĐ',
  ZMW: 'ZK',
  ZWL: 'Z$',
};
const SHARED = '$ ＄ T$ ¥ ￥ 元 kr Rs ₨ ₤ ₣ ₶ ƒ ₿ ﷼ ريال درهم دينار تومان Br Bs CFA FCFA'.split(' ');
/** Letters that mean money only beside a number. */
const INITIALS = 'Р R eur Eur Db FG LD MK Rf UM VT'.split(' ');

const CODES = new Set([...Intl.supportedValuesOf('currency'), 'DEM', 'PTE']);
const CODE_OF_SIGN = new Map(
  Object.entries(SIGNS).flatMap(([code, signs]) => signs.split(' ').map((sign) => [sign.toLowerCase(), code] as const)),
);
/** Codes that are words as well count only beside a number. */
const WORDS = new Set('ALL BAM BOB COP CUP GEL MAD MOP PEN RUB SOS TOP TRY'.split(' '));

const INFLECTED = /^рубл[еяь]/i;

const isLetter = (character: string | undefined) => /[a-zа-яčłđ]/i.test(character ?? '');
const escape = (sign: string) => sign.replace(/[$./]/g, '\\$&');
const spellings = (sign: string) => [sign, sign.toUpperCase(), sign.charAt(0).toUpperCase() + sign.slice(1)];

const ALL_SIGNS = [...Object.values(SIGNS).flatMap((signs) => signs.split(' ')), ...SHARED, 'pln', 'usd', 'chf'];
const CANDIDATE = new RegExp(
  [...new Set([...ALL_SIGNS.flatMap(spellings), ...CODES, ...INITIALS])]
    .sort((a, b) => b.length - a.length)
    .map(escape)
    .join('|'),
  'g',
);

export interface Sign {
  written: string;
  start: number;
  end: number;
}

/** `matchAll` would copy this large pattern for every text. */
function candidatesIn(text: string): RegExpExecArray[] {
  const found: RegExpExecArray[] = [];
  for (let match; (match = CANDIDATE.exec(text));) found.push(match);
  return found;
}

/** Every currency sign, word and code in a text, in order. */
export function* findSigns(text: string): Generator<Sign> {
  for (const { 0: written, index: start } of candidatesIn(text)) {
    const end = start + written.length;
    const runsOn = isLetter(written.at(-1)) && isLetter(text[end]) && !INFLECTED.test(text.slice(start, end + 2));
    if (runsOn || (isLetter(written[0]) && isLetter(text[start - 1]))) {
      if (written.endsWith('$')) yield { written: '$', start: end - 1, end };
      continue;
    }
    const needsNumber = WORDS.has(written) || INITIALS.includes(written);
    const around = `${text.slice(Math.max(0, start - 2), start)}|${text.slice(end, end + 2)}`;
    if (!needsNumber || /\d ?\||\| ?\d|^\|$/.test(around)) yield { written, start, end };
  }
}

/** The ISO 4217 code for a sign or code, unless several currencies share it. */
export function currencyCode(written: string | undefined): string | undefined {
  const sign = written?.trim() ?? '';
  if (sign.toUpperCase() === 'RUR') return 'RUB';
  return CODES.has(sign.toUpperCase()) ? sign.toUpperCase() : CODE_OF_SIGN.get(sign.toLowerCase());
}
