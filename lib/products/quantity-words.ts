/** How shops write the numbers beside a price that are not money. */
import { anywhere, atEnd, atStart } from './word-lists.ts';

/** After a number. */
export const UNIT = atStart(
  '[mk]?g, [mcd]?l, [mck]?m[²³]?, lbs?, oz, fl, gal, ft, in(?:ch(?:es)?)?(?! stock), ["″×], x, [gmt]b, [kw]?w, v, mah',
  'pcs?, pieces?, packs?, pk, ct, count, items?, units?, rolls?, bottles?, lit(?:re|er)s?, met(?:re|er)s?, stars?, reviews?',
  'days?, weeks?, months?, years?, for, stück, stk, für, pièces?, pour, uds?, unidades, pz, pezzi, stuks?, voor, szt, ks, шт, кг, г, м?л, 個, 个, 件, 개',
);

const QUANTITY_WORDS =
  'quantity, qty, units, menge, anzahl, stückzahl, quantité, qté, cantidad, quantità, quantidade, aantal, ilość, množství, antal, количество, 数量, 數量';

export const QUANTITY = anywhere(QUANTITY_WORDS);

/** Before a number. */
export const COUNT_LABEL = atEnd(
  QUANTITY_WORDS,
  'sizes?, größe, gr, taille, pointure, talla, taglia, tamanho, maat, rozmiar, velikost, storlek, размер, サイズ',
  '(?:pack|set|box|case) of, lot de, model, no, nr, #, eu, uk',
);

export const RANGE_WORD = /^ (?:to|and|bis|à|a|tot|till?|do|до) $/i;

const PIECES = '(?: ?(?:pcs?|pieces|units|items|stück|stk|pièces|uds|unidades|pezzi|pz|stuks|szt|ks|шт|個|个|件)\\.?)';

/** The label of a price that holds from some quantity on. One of its groups is that quantity. */
export const TIER = new RegExp(
  `(?:^|[ (])(?:${[
    `(\\d[\\d,]*)${PIECES}? ?(?:\\+|or more|and (?:up|over)|oder mehr|ou plus|et plus|o más|以上)`,
    `(\\d[\\d,]*) ?(?:[-–]|to|bis|à) ?\\d[\\d,]*`,
    `(?:buy|from|ab|dès|à partir de|desde|a partir de|da|vanaf|od|от|[≥>]=?) ?(\\d[\\d,]*)`,
  ].join('|')})${PIECES}?(?: (?:for|at|je|à|a|por|voor))?[ :@=–)-]*$`,
  'i',
);

const PER = '(?:/|(?:per|pro|par|por|je|za|за) ) ?(?:\\d+ ?)?';

/** After an amount for one wash, sheet or capsule. Tax, and the pack that is sold, are not such units. */
export const PER_USE = new RegExp(
  `^[ (]*(?:${PER}(?!(?:pack|box|case|set|pair|vat|tax|[ei][nx]cl?)\\w*)\\p{L}|an? (?:wash|day|serving|cup|meal|sheet|load|use)\\b)`,
  'iu',
);
