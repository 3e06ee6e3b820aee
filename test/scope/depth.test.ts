import { expect, it } from 'vitest';
import { Document } from '../../lib/document/document.ts';
import { noveltyOf } from '../../lib/pipeline/links/novelty.ts';
import { depthRule, FREE_HOPS } from '../../lib/scope/depth.ts';

const word = (n) => n.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]) + 'x';
const day = (n) => new Date(Date.UTC(2026, 0, 1 - n));

/** How many pages of a chain are fetched, up to 600. */
function followed(pathOf, show) {
  const urlOf = (n) => `https://a.example${pathOf(n)}`;
  let after;
  for (let n = FREE_HOPS; n < 600; n++) {
    if (depthRule(urlOf(n), n, urlOf(n - 1), after)) return n;
    const body = Buffer.from(`${show(n)} <a href="${pathOf(n + 1)}">next</a>`);
    const head = { status: 200, type: 'text/html', headers: {} };
    after = noveltyOf(new Document({ url: urlOf(n), head, body, fetchedAt: 0, run: 1 }), after);
  }
  return Infinity;
}

it.for([
  ['numbered rows', (n) => `/jobs?page=${n}`, (n) => `<li>Job ${n * 3}`],
  ['a cursor', (n) => `/jobs?after=${word(n)}`, (n) => `<li>${word(n * 7)}`],
  ['only links to items', (n) => `/jobs/${n}`, (n) => `<a href=/job/${n * 9}>Apply</a>`],
  ['chapters', (n) => `/book/${word(n)}`, (n) => word(n * 3)],
  ['a daily picture', (n) => `/strip/${day(n).toJSON().slice(0, 10)}`, (n) => `<img src=/${word(n)}.png>`],
  ['calendars for sale', (n) => `/calendars/page/${n}`, (n) => word(n)],
])('follows a list with %s to its end', ([, pathOf, show]) => expect(followed(pathOf, show)).toBe(Infinity));

it.for([
  ['a calendar with events', 101, (n) => `/calendar?offset=${n}`, (n) => word(n)],
  [
    'empty days going back',
    115,
    (n) => `/news/${day(n).toJSON().slice(0, 10)}`,
    (n) => `${day(n).toUTCString()}: nothing`,
  ],
  [
    'empty weeks',
    115,
    (n) => `/plan?week=${n}`,
    (n) => `Week ${n}, ${day(n * 7).toLocaleDateString('de', { dateStyle: 'full' })}`,
  ],
  ['a cursor that never ends', 115, (n) => `/jobs?after=${word(n)}`, () => 'No jobs'],
  ['empty numbered pages', 305, (n) => `/jobs?page=${n}`, (n) => `Page ${n}: no jobs`],
])('ends %s within %i pages', ([, most, pathOf, show]) => expect(followed(pathOf, show)).toBeLessThanOrEqual(most));
