/** What shops write, in the languages that most of them write in. */
import { anywhere, atEnd, atStart, label } from './word-lists.ts';

export const BUY = anywhere(
  'add to (?:my |shopping )?(?:cart|bag|basket|trolley|order), buy(?: it)? now, ^buy$, order now, (?:place|submit) bid, pre-?order(?: now)?',
  'in den (?:warenkorb|einkaufswagen), zum warenkorb hinzufügen, jetzt (?:kaufen|bestellen), ^kaufen$, ^bestellen$',
  'ajouter au panier, ^acheter, ^commander$, (?:añadir|agregar) a(?:l| la| mi) (?:carr\\w+|cesta|bolsa), ^comprar',
  'aggiungi al carrello, ^acquista, ^compra, adicionar (?:ao|à) (?:carrinho|cesto|sacola), (?:in|aan) winkel\\w+',
  'do koszyka, kup teraz, do košíku, do košíka, koupit, kúpiť, kosárba, adaug[aă] [iî]n co[sșş], cump[aă]r[aă]',
  'u košaricu, u korpu, v košarico, ^kupi, sepete ekle, satın al, στο καλάθι, ^αγορά$, į krepšelį, lisa (?:ostu)?korvi',
  'lägg i (?:varu|kund)\\w+, ^köp, læg i kurv\\w*, tilføj til kurv, ^køb, legg i handle\\w+, ^kjøp, lisää ostoskoriin',
  'в корзину, ^купить, ^купити, [ву] кошик, до кошика, ^купи, в количката, pievienot grozam',
  '加入購物[車袋], 加入购物[车袋], 放入購物車, (?:我要|馬上)購買, 立即[購购搶][買买購], 直接購買, カートに(?:入れる|追加), 장바구니 담기, 바로 ?구매, 구매하기',
  'thêm vào giỏ, mua ngay, beli sekarang, ke keranjang, ใส่ตะกร้า, ซื้อเลย, [أا]ضف (?:إلى|الى|لل), افزودن به سبد, הוספה לסל, הוסף (?:לסל|לעגלה), קנה עכשיו',
);

export const PRICE_LABEL = atEnd(
  '(?:price|prix|preis|precio|prezzo|cena)(?: \\S+){1,2} ?:, price, now, only, sale, bid, preis, jetzt, nur, prix, precio, ahora, prezzo, preço, por, prijs, nu, pris, hinta, cena',
  'cijena, ár, pre[tțţ], fiyatı?, τιμή, цена, ціна, 價, 价, 價格, 价格, 価格, 판매가, giá, harga, ราคา, السعر, قیمت, מחיר',
);

export const FORMER_PRICE_LABEL = atEnd(
  'was, (?:list|regular|original|retail|old|normal|previous|market|typical) price, reg, rrp, msrp, srp, m\\.r\\.p, mrp, compare at',
  'originally, previously, uvp, statt, vorher, bisher, (?:alter|regulärer) preis, prix (?:conseillé|initial|habituel|public)',
  'au lieu de, avant, antes, pvpr, precio (?:anterior|normal|habitual|recomendado), prezzo (?:consigliato|di listino), anziché',
  'adviesprijs, (?:běžná|původní|bežná|pôvodná|stara|redovna) ci?j?ena, cena (?:katalogowa|regularna), prp, ord\\. ?pris, før',
  'старая цена, стара ц[еі]на, 原[價价], 市[價价], 定[價价], 建議售價, 通常価格, 参考価格, 정가, giá gốc',
);

const SAVINGS =
  'sav(?:e|ings?)(?: up to)?, discount, sparen?, ersparnis, économisez?, ahorras?, risparmi[ao]?, economize, bespaar, oszczędzasz, ušetříte, ušetríte, ušteda, экономия, скидка';

export const SAVING_LABEL = atEnd(SAVINGS);

/** Before an amount that is not the product's price at all. */
export const OTHER_AMOUNT_LABEL = atEnd(
  SAVINGS,
  'up to, over, above, under, spend, worth, deposit, fees?, total, subtotal, tax, estimate',
  '(?:shipping|delivery|postage)(?: \\w+){0,2}, (?:payments?|instal+ments?) of, \\d+ ?[x×](?: de)?, (?:cuotas|rate) d[ea]',
  'versand\\w*(?: ab)?, lieferung(?: ab)?, grundpreis, livraison(?: \\S+){0,4}, dont',
  'env[ií]o(?: \\S+){0,3}, spedizione, frete, verzendkosten, vanaf \\d+ stuks',
  'dostawa(?: od)?, doprava(?: od)?, dostava, frakt, доставка(?: от)?',
  '運費, 运费, 送料, 省, 滿, 满, 現折, 每期, 배송비, unit price, price per \\w+, per month, monthly',
);

export const OTHER_AMOUNT_SUFFIX = atStart(
  '(?:/|per|pro|par|por|al|a|za|je) ?(?:\\d+ ?)?(?:k?g|m?l|cl|lb|oz|fl|m[²23]?|lit\\w+|kilo\\w*|count|кг|л|100\\w*)',
  '(?:/|per|pro|par|por|al|a|im|в) ?(?:mo|mth|month|week|wk|monat|mois|mes|mês|mese|maand|mån|mies\\S*|měs\\S*|mes\\S*|månad|md|mnd|kk|hó|ay|lun[aă]|мес\\S*|міс\\S*|月|期|월)',
  'monthly, mtl, monatlich, mensuel\\S*, mensual\\S*, mensil\\S*, mensais, měsíčně, mesačne, miesięcznie, havonta, lunar, mjesečno',
  'off, discount, cashback, (?:\\S+ ){0,2}credit, in rewards, rabatt, de (?:réduction|descuento|desconto), shipping, delivery, postage',
  'versand(?:kosten)?, de (?:livraison|envío), [x×] ?\\d+, 以上',
);

export const BEFORE_TAX = anywhere(
  'exc?l?\\.? (?:vat|tax|gst|btw), excluding (?:vat|tax), \\+ ?(?:vat|iva), (?:zzgl|exkl|ohne)\\.? (?:\\d+ ?% )?(?:mwst|ust)',
  'netto, ht, sin iva, iva esclusa, br?ez (?:dph|vat|pdv|ddv), χωρίς φπα, kdv hariç, nettó, 未稅, e[kx]s?k?l\\.? moms, без ндс, f[aă]r[aă] tva, 税抜, 税別, 本体価格',
);

export const WITH_TAX = anywhere(
  '(?:inc?l?\\.?|including|with) (?:\\d+ ?% )?(?:vat|tax|gst|btw|moms), (?:vat|tax) incl\\S*, inkl\\.? (?:\\d+ ?% )?(?:mwst|ust|moms|mva), brutto, bruttó',
  'ttc, (?:con|com) iva, iva incl\\S*, (?:s|vč\\.?|včetně) dph, z vat, cu tva, kdv dahil, με φπα, с ндс, 税込み?, 含[稅税], 부가세 포함',
);

export const FREE = /^(?:free(?: to \w+)?|gratis|gratuite?|grátis|kostenlos|бесплатно|無料|免费|무료)$/i;

/** The controls and counts above a list of products. */
export const LIST_CONTROL = atStart(
  'sort(?:ed)? by, sort:?$, (?:filter|refine) by, filter (?:&|and) sort, showing (?:all )?\\d+, \\d+ (?:products|results|produkte|produits|productos|prodotti)\\)?$',
  'sortieren nach, sortierung, trier par, ordenar por, ordina per, sorteren op, sorteer op, sortuj, seřadit, sortera, sorter efter, сортировка, сортировать, 並び替え, 排序',
);

const NUMBER_WORD = '(?:number|num|no|nr|n[°º]|#|code|id|ref(?:erence)?)';

export const SKU_LABEL = label(
  `sku(?: ${NUMBER_WORD})?, asin, (?:item|product|article|art|stock|post|lot|deal|catalog(?:ue)?|cat|web|order|style|ad|listing)\\.?[ -]?${NUMBER_WORD}`,
  '(?:artikel|art|bestell|best|produkt|vare|varu|tuote|product)\\.?[ -]?(?:nummer|nr|numero|code|koodi|kod), référence(?: produit)?',
  'code (?:produit|article), (?:c[oó]d(?:igo|ice)?|ref(?:erencia|erência)?|id)\\.? (?:d[eo]l? )?(?:produ[cs]?t?o?|prodotto|art[ií]c[uo]lo)',
  'refer[eê]ncia, nr\\.? (?:ref|art|kat)\\w*, numer (?:artykułu|produktu|katalogowy), (?:k[oó]d|id|číslo) (?:produktu|towaru|zboží|tovaru)',
  '(?:katalogové|objednací|obj\\.) číslo, cikkszám, termékkód, šifra(?: artikla| proizvoda)?, (?:ürün|stok) kodu, κωδικός(?: προϊόντος)?',
  'артикул, арт, код (?:товар[ау]|продукта), 商品(?:編號|编号|番号|コード|貨號), 產品編號, [貨货][號号], 品番, 상품 ?(?:코드|번호)',
  'mã (?:sản phẩm|sp|hàng), kode produk, รหัสสินค้า, (?:رمز|رقم|كود) المنتج, کد (?:کالا|محصول), קוד מוצר, מספר קטלוגי, (?:prekės|preces) kod[a]?s, tootekood, kat\\.? ?(?:br|č|№), מק["״]ט',
);

/** Labels that a coupon, a postcode or a part number may have too. */
export const LOOSE_SKU_LABEL = label(
  'r[eé]f(?:erence)?, art, item, code, c[oó]d(?:igo|ice)?, k[oó]d, код, id, indeks, symbol, model(?: number| no)?',
);
export const GTIN_LABEL = label(
  '(?:gtin|ean|isbn)(?:-?1[34])?, upc, barcode, code-barres, kod ean, штрихкод, janコード',
);
export const MPN_LABEL = label(
  `mpn, (?:(?:manufacturer|mfr\\.?) )?part ${NUMBER_WORD}, (?:item )?model ${NUMBER_WORD}, hersteller-?(?:artikel)?(?:nummer|nr), kod producenta`,
);
export const BRAND_LABEL = atStart('brand, marke, marque, marca, merk, marka, značka, бренд, 品牌, ブランド');

export const NEIGHBOURS_HEADING = anywhere(
  'related (?:products|items), similar (?:products|items), (?:may|might) also, also (?:bought|viewed|like), recently viewed',
  'bought together, recommended (?:for you|products), ähnliche (?:produkte|artikel), kauften auch, auch gefallen, zuletzt angesehen',
  'produits (?:similaires|associés), aimerez aussi, pro(?:duc|du)tos (?:relacionados|similares), prodotti (?:correlati|simili)',
  'gerelateerde producten, podobne produkty, (?:podobné|související) (?:produkty|zboží), (?:похожие|сопутствующие) товары',
  'consider these, (?:try|consider|buy|shop) .*instead, alternatives?, alternative (?:products|items), how about, in its place, replaced by, newer (?:model|version)',
  'stattdessen, alternativ(?:en|produkte?|artikel), nachfolge\\S*, à la place, en su lugar, alternativas, in alternativa, alternatieven, zamienniki, alternativy, аналоги, 代替',
  'benzer ürünler, 相關商品, 相关商品, 関連商品, 猜你喜[歡欢]',
);

export const CART_TITLE = atStart(
  '(?:(?:your|my|shopping) ){0,2}(?:cart|basket|bag)(?= *(?:$|\\()), checkout$, (?:ihr |dein |mein )?warenkorb$, (?:mon |votre )?panier$',
  '(?:tu |mi )?carrito$, carrello$, carrinho$, winkelwagen$, koszyk$, košík$, корзина$, 購物車$, 购物车$',
  'search results, results for, suchergebnis\\w*, résultats de, resultados de, результаты поиска, (?:error )?404(?! \\w{4,}), page not found',
);

/** An offer with such a name is the same thing on other terms, and no variant. */
export const TERMS_OF_SALE = anywhere(
  'one[- ]time, subscri\\S+, abo(?:nnement)?, sale, offer, price, deal, discount, clearance, black friday, % off, default(?: title)?, buy, \\S*angebot, \\S*preis, rabatt',
  'promo\\S*, offre, prix, soldes, oferta, precio, preço, offerta, prezzo, aanbieding, prijs, cena, цена, акция',
);
