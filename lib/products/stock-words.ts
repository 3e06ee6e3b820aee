/** How shops speak of stock, in the languages that most of them write in. */
import { anywhere, atEnd } from './word-lists.ts';

/** These are said of nothing but stock. */
export const SOLD_OUT = anywhere(
  'out of stock, sold out, no longer (?:available|in stock), not (?:currently )?in stock, (?:listing|auction) (?:has )?ended, ^discontinued',
  'ausverkauft, nicht (?:mehr )?(?:vorrätig|auf lager), nicht mehr (?:verfügbar|lieferbar), vergriffen, rupture de stock, épuisée?',
  'plus (?:disponible|en stock), pas en stock, agotad[oa], sin stock, esaurito, non (?:è )?più disponibile, esgotado, sem (?:estoque|stock)',
  'uitverkocht, niet (?:meer )?op voorraad, niet meer (?:leverbaar|beschikbaar), wyprzedan[ey], brak (?:w magazynie|towaru)',
  'vyprodáno, vypredané, není skladem, nie je skladom, elfogyott, nincs (?:raktáron|készleten), stoc epuizat, rasprodano',
  'nema na (?:zalihi|stanju), tükendi, stokta yok, εξαντλήθηκε, slutsåld, slut i lager, (?:ej|ikke|inte) (?:i|på) lager, udsolgt, utsolgt',
  'loppuunmyyty, ei varastossa, нет в (?:наличии|продаже), распродан, немає в наявності, изчерпан',
  '售完, 售罄, 缺[貨货], 无货, 補貨中, 在庫切れ, 在庫なし, 売り切れ, 품절, hết hàng, stok habis, สินค้าหมด, نفدت الكمية, ناموجود, אזל מהמלאי',
);

export const UNAVAILABLE = anywhere(
  '(?:(?:currently|temporarily) |is |^)(?:unavailable|not available)(?! (?:for|in|at|to|on) )',
  'nicht (?:verfügbar|lieferbar), indisponible, no (?:está )?disponible, non (?:è )?disponibile, indisponível',
  'niet (?:leverbaar|beschikbaar), niedostępny, nedostupn[éýo], indisponibil, μη διαθέσιμο, غير متوفر',
);

export const COMING_SOON = anywhere(
  '(?:coming|available|back|in stock|back in stock) soon, not yet available, demnächst, (?:bald|in kürze) (?:wieder )?(?:verfügbar|lieferbar|erhältlich|auf lager|da)',
  'bientôt (?:disponible|de retour|en stock), próximamente, prossimamente, presto disponibile, em breve, brevemente, binnenkort',
  'wkrótce, již brzy, připravujeme, čoskoro, hamarosan, în curând, uskoro, yakında, σύντομα, kommer snart, snart (?:i|på) lager, tulossa',
  'скоро в (?:продаже|наличии), ожидается, очікується, 即將(?:上市|開賣), 即将(?:上市|开售), 近日(?:発売|入荷), 入荷待ち, 입고 ?예정, sắp (?:về|có), segera hadir, قريبا, בקרוב',
);

export const IN_STOCK = anywhere(
  'in stock, auf lager, sofort (?:lieferbar|verfügbar), vorrätig, en stock, disponibilità immediata, em estoque, em stock',
  'op voorraad, w magazynie, skladem, skladom, raktáron, [iî]n stoc, na zalihi, stokta, i lager, på lager, varastossa',
  'в наличии, в наявності, в наличност, 有[貨货], 現貨, 在庫あり, còn hàng',
);

export const PRE_ORDER = anywhere('pre-?order, vorbestellen, précommander?, preordina, przedsprzedaż, предзаказ, 預購');

export const BACK_ORDER = anywhere(
  'on back-?order, back-?ordered, (?:bei|im) (?:nachbestellung|lieferrückstand), en réapprovisionnement',
);

export const STOCK_LABEL = atEnd(
  'availability, stock(?: status)?, verfügbarkeit, disponibilité, disponibilidade?, disponibilità, beschikbaarheid',
  'dostępność, dostupnost, наличие, доступность, наявність',
);

/** Text that speaks of a case, of another product or of a service, and so not of this product's stock. */
export const OTHER_SUBJECT = anywhere(
  'if, when, once, may, some, hide, wenn, falls, sobald, si, se, если, stores?, filiale, magasin, tienda, negozio, loja, winkel, sklep\\S*',
  'pick-?up, collect(?:ion)?, abholung, retrait, retiro, ritiro, (?:delivery|shipping) (?:is )?(?:currently )?(?:un|not), livraison (?:in|non), lieferung nicht',
  'chat, images?, bild, imagen, immagine, video, preview, reviews?, sizes?, größen?, tailles?, talla, taglia, colou?rs?, farbe, combination',
);
