import { expect, it } from 'vitest';
import { parseHtml } from '../../../lib/document/tree.ts';
import { selectRecords } from '../../../lib/pipeline/extractors/selectors.ts';

const read = (html, as) =>
  selectRecords(parseHtml(`<main>${html}</main>`), 'https://shop.example/', {
    fields: { value: { selector: 'main', as } },
  })[0].value;

it.each([
  ['$12<sup>99</sup>', '$12.99', 12.99],
  ['From <i>$</i><b>12</b><span><sup>99</sup></span> each', 'From $12.99 each', 12.99],
  ['$12\n  <sup>99</sup>', '$12.99', 12.99],
  ['$1,299<small>00</small>', '$1,299.00', 1299],
  ['1.299<sup>50 €</sup>', '1.299,50 €', 1299.5],
  ['1 299<sup>50</sup> zł', '1 299.50 zł', 1299.5],
  ['<div>12</div><div class="priceFraction">99</div>', '12.99', 12.99],
  ['<div>12</div><div>99</div> €', '12 99 €', 12.99],
  ['12<sup>99</sup>', '1299', 12.99],
  ['19<sup>€99</sup>', '19€99', 19.99],
  ['$12<sup>.99</sup>', '$12.99', 12.99],
  ['$12.<sup>99</sup>', '$12.99', 12.99],
  ['$12.50 <sup>14</sup>', '$12.50 14', 12.5],
  ['$12 <sup><a href="#n">14</a></sup>', '$12 14', 12],
  ['$12 <span>20</span> sold', '$12 20 sold', 12],
  ['$12 <span>20</span>', '$12 20', 12],
  ['$12 <sup>20%</sup>', '$12 20%', 12],
])('reads %s', (html, text, price) => expect([read(html), read(html, 'price')]).toEqual([text, price]));
