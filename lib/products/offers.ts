import { currencyCode } from './currency.ts';
import { parsePrice } from './price.ts';
import { stringOf, term, thingsOf, valuesOf, type Thing } from './thing.ts';
import { toAmount, toAvailability } from './values.ts';

export interface Offer {
  thing: Thing;
  /** Every price that it states, the likeliest first. */
  prices: number[];
  listPrice: number | undefined;
  currency: string | undefined;
  availability: string | undefined;
}

const MAX_OFFERS = 1000;
const LIST_PRICE = /^(?:listprice|strikethroughprice|msrp|srp|rrp|regularprice)$/;
const TRADE_PRICE = /^(?:minimumadvertisedprice|invoiceprice)$/;

const priceTypeOf = (specification: Thing): string => term(stringOf(specification, ['pricetype']) ?? '');

/** A product's offers. An aggregate stands for those inside it, or else for its lowest price. */
export function readOffers(product: Thing): Offer[] {
  const outer = thingsOf(product, 'offers', 'offer', 'offerdetails');
  const offers: Offer[] = [];
  for (const thing of outer.length > 0 ? outer : [product]) {
    if (offers.length >= MAX_OFFERS) break;
    const aggregate = readOffer(thing);
    const inner = thingsOf(thing, 'offers').map(readOffer);
    if (!inner.some((offer) => offer.prices.length > 0)) offers.push(aggregate);
    for (const offer of inner) {
      offer.currency ??= aggregate.currency;
      offer.availability ??= aggregate.availability;
      offers.push(offer);
    }
  }
  return offers;
}

/** Things are shared by reference, so one may be asked for many times. */
const known = new WeakMap<Thing, Offer>();

function readOffer(thing: Thing): Offer {
  const offer = known.get(thing) ?? describe(thing);
  known.set(thing, offer);
  return { ...offer };
}

function describe(thing: Thing): Offer {
  const all = thingsOf(thing, 'pricespecification', 'price').slice(0, 10);
  const listed = all.find((specification) => LIST_PRICE.test(priceTypeOf(specification)));
  const specifications = all.filter(isPaid).sort((a, b) => Number(isBeforeTax(a)) - Number(isBeforeTax(b)));
  const written = [thing, ...specifications]
    .flatMap((holder) => valuesOf(holder, 'price', 'lowprice', 'minprice', 'value', 'hascurrencyvalue').slice(0, 4))
    .filter((value) => typeof value !== 'object')
    .map(String);
  const code = [thing, ...specifications]
    .map((holder) => currencyCode(stringOf(holder, ['pricecurrency', 'currency', 'hascurrency'])))
    .find(Boolean);
  return {
    thing,
    prices: written.map(toAmount).filter((amount) => amount !== undefined),
    listPrice: listed && toAmount(stringOf(listed, ['price'])),
    currency: code ?? parsePrice(written[0] ?? '').currency,
    availability: toAvailability(stringOf(thing, ['availability'], ['id', '@id', 'name'])),
  };
}

/** Not a list price, a charge for delivery, an instalment, a members' price or a price by weight. */
function isPaid(specification: Thing): boolean {
  const { types, properties } = specification;
  const quantity = thingsOf(specification, 'referencequantity')[0];
  const unit = quantity && stringOf(quantity, ['unitcode', 'unittext']);
  return (
    !types.some((type) => type.includes('charge')) &&
    ![LIST_PRICE, TRADE_PRICE].some((kinds) => kinds.test(priceTypeOf(specification))) &&
    !['validformembertier', 'billingduration', 'billingincrement'].some((property) => properties.has(property)) &&
    !/installment|subscription|downpayment/i.test(stringOf(specification, ['pricecomponenttype']) ?? '') &&
    (unit === undefined || /^(?:C62|H87|EA)$/i.test(unit))
  );
}

function isBeforeTax(specification: Thing): boolean {
  return valuesOf(specification, 'valueaddedtaxincluded').some((value) => /^false$/i.test(String(value)));
}
