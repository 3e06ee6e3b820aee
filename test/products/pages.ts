import { load } from 'cheerio/slim';
import { extractProducts } from '../../lib/products/index.ts';

export const PAGE_URL = 'https://shop.example/p/kettle';
export const BUY = '<button>Add to cart</button>';

export const extract = (html, url = PAGE_URL) => extractProducts(load(html), url);
export const script = (code) => `<script type="application/ld+json">${code}</script>`;
export const ld = (json) => script(JSON.stringify(json));
export const offer = (price, more = {}) => ({ '@type': 'Offer', price, priceCurrency: 'EUR', ...more });
export const product = (more = {}) => ({ '@type': 'Product', name: 'Kettle', offers: offer(20), ...more });
export const meta = (tags) =>
  Object.entries(tags)
    .map(([property, content]) => `<meta property="${property}" content="${content}">`)
    .join('');

export const cards = (button = BUY) =>
  `<ul>${['Toaster', 'Blender', 'Whisk']
    .map((name, at) => `<li><a href="/p/${name}">${name}</a><span class="price">€${at + 5}.00</span>${button}</li>`)
    .join('')}</ul>`;
