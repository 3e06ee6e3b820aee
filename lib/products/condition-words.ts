/** How shops say that an amount is for members, for a used one, by the month or of the past. */
import { anywhere } from './word-lists.ts';

export const INSTALMENT = anywhere(
  'instal+ments?, (?:monthly|weekly|interest-free) payments?, financ(?:e|ing)(?: \\S+){0,2} (?:from|for), pay monthly, per month',
  '(?:monats)?raten?(?:kauf|zahlung)?(?= (?:ab|von|à|zu)|:), finanzierung, monatlich, mensualités?, en \\d+ ?(?:fois|x), par mois',
  'cuotas?, plazos, al mes, \\d+ rate, a rate, al mese, parcelas?, prestações, termijnen, per maand, rat[ay]|ratach, \\d+ rat',
  'splát\\S+, měsíčně, mesačne, részlet\\S*, havi, în rate, na rate, obrok\\S*, taksit\\S*, δόσεις, delbetal\\S*, afbetaling, osamaksu\\S*',
  'рассрочк\\S+, в кредит, частинами, на изплащане, 分期, 分割払い, 月々, 할부, trả góp, cicilan, ผ่อน, أقساط, תשלומים',
);

export const FOR_MEMBERS = anywhere(
  "members?(?:'s?|’s?)?(?: only)?, club(?:card)? ?(?:price|preis|prijs|pris), clubcard, loyalty, vip, prime price, nectar price",
  'with (?:\\S+ )?(?:card|app|prime|membership|code|coupon|voucher), app price, subscribe (?:&|and) save',
  'mitglied\\S*, (?:kunden)?karten?preis, app-preis, mit (?:\\S+ )?(?:\\S*karte|app|code|gutschein)',
  'adhérents?, membres?, (?:prix|precio|prezzo|preço) club\\S*, fidélité, avec (?:la |le )?(?:carte|code), socios?, miembros?, con (?:la )?tarjeta',
  'soci, con (?:la )?carta, sócios?, membros?, com (?:o )?cartão, leden(?:prijs)?, met (?:\\S+ )?(?:kaart|code), klub\\S+, z (?:kartą|kodem|aplikacją)',
  'pro členy, pre členov, s (?:kartou|kódem|kódom), törzsvásárlói, membri, za članove, üye\\S*, μέλη, medlem\\S*, jäsen\\S*',
  'по карте, с картой, клубная, з карткою, 会员, 會員, 会員, 회원, thành viên, สมาชิก, للأعضاء, מועדון',
);

export const NOT_FOR_MEMBERS = anywhere(
  'non, not, without, nicht\\S*, ohne, sans, no, sin, senza, sem, niet, zonder, bez, ikke, icke, ej, без, 非, 비회원',
);

export const USED = anywhere(
  'used, open[- ]box, refurbished, renewed, pre-?owned, second[- ]hand, ex-display, other sellers',
  "gebraucht\\S*, b-ware, generalüberholt, (?:d['’])?occasion, reconditionn\\S+, usad[oa]s?, reacondicionad\\S+, segunda mano",
  'usat[oi], ricondizionat[oi], recondicionad\\S+, tweede(?:hands|kans), gebruikt, używan\\S+, powystawow\\S+, použit\\S+, rozbalen\\S+, bazar\\S*',
  'használt, resigilat\\S*, rabljen\\S*, ikinci el, yenilenmiş, μεταχειρισμέν\\S+, begagna\\S+, brugt, brukt, käytetty',
  'б/у, уцен\\S+, вживан\\S+, 二手, 福利品, 中古, 중고, hàng cũ, bekas, มือสอง, مستعمل, יד שנייה',
);

/** With a 30 beside it, this is the earlier price that the EU has shops show next to a reduction. */
export const LOWEST_PRICE = anywhere(
  'lowest, best price, (?:niedrigste|günstigste)[rn]?, (?:\\S*)(?:tiefst|best)preis, plus bas, meilleur prix, más bajo, mínimo',
  'più basso, mais baixo, menor preço, laagste, najniższa, nejnižší, najnižš\\S+, legalacsonyabb, cel mai mic, najniža, najnižja',
  'en düşük, χαμηλότερη, lägsta, laveste, alin, mažiausia, zemākā, madalaim, минимальная, най-ниска, найнижча, 最低, 最安, 최저',
);
