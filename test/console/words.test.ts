import { expect, it } from 'vitest';
import { markup } from '../../lib/console/html/markup.ts';
import { differenceOf } from '../../lib/console/views/difference.ts';
import { inPageWords } from '../../lib/console/views/page-words.ts';
import { stateBadge } from '../../lib/console/views/state.ts';
import { termsOf } from '../../lib/query/text/query.ts';
import { piecesOf } from '../../lib/query/text/snippet.ts';
import { CAUSES, describeGaps } from '../../lib/report/check/causes.ts';
import { fieldsText } from '../../lib/query/catalog/row-text.ts';
import { filterTerms, rowWords } from '../../lib/query/words.ts';

const SPELLINGS = ['36000291452', '036000291452', '0036000291452', '00036000291452'];

it.each(SPELLINGS)('finds the GTIN %s with any number of zeros before it', (gtin) => {
  const words = rowWords(fieldsText({ gtin }));
  const finds = (query) => filterTerms(query).every((term) => words.includes(term));
  expect([...SPELLINGS, '136000291452'].filter(finds)).toEqual(SPELLINGS);
});

it.each([
  ['東京', true],
  ['京都の天', true],
  ['大阪', false],
  ['CREME', true],
  ['c++', true],
  ['c#', false],
  ['19.9', true],
  ['9.90', false],
  ['!!', false],
])('filters a row by the words of the full text: %s', (query, isFound) => {
  const words = rowWords('東京都の天気', 'Crème in C++, 19.90');
  expect(filterTerms(query).every((term) => words.includes(term))).toBe(isFound);
});

it.each([
  ['Now 6.00 EUR', 'Now 4.00 EUR', 'Now [6.00] → {4.00} EUR'],
  ['1,299.00 or 1 299,00', '1,199.00 or 1 199,00', '[1,299.00] → {1,199.00} or [1 299,00] → {1 199,00}'],
  ['Until 2026-03-01.', 'Until 2026-04-01.', 'Until [2026-03-01] → {2026-04-01}.'],
  ['価格は600円', '価格は400円', '価格は[600] → {400}円'],
])('keeps the numbers of %s whole in a difference', (from, to, shown) => {
  const marks = { '<del>': '[', '</del>': ']', '<ins>': '{', '</ins>': '}' };
  expect(markup`${differenceOf(from, to)}`.text.replace(/<.*?>/g, (tag) => marks[tag] ?? '')).toBe(shown);
});

it.each([
  ['kettles', 'A Kettle, and more kettles.', 'A [Kettle], and more [kettles].'],
  ['"red cup" creme', 'Crème in a red cup, not a red jug', '[Crème] in a [red cup], not a red jug'],
  ['東京都', '今日の東京都の天気', '今日の[東京都]の天気'],
])('marks the matches of %s in a snippet', (query, text, shown) => {
  expect(
    piecesOf(text, termsOf(query))
      .map((piece, at) => (at % 2 ? `[${piece}]` : piece))
      .join(''),
  ).toBe(shown);
});

it('names no command, flag or key where a page says what a run lacks', () => {
  for (const cause of Object.keys(CAUSES))
    expect(inPageWords(describeGaps(cause, 1))).not.toMatch(/gossamer|--|"\w+\.\w+/);
});

it.each([
  ['It failed: -2 Cannot connect.', 'It failed: Cannot connect.'],
  ['Tried at 2026-03-01T10:20:30.000Z.', 'Tried at 2026-03-01 10:20 UTC.'],
  ['"gossamer frontier retry" queues them again.', '“Retry failures” queues them again.'],
  ['The next run or "gossamer deliver shop" sends the rest.', 'The next run sends the rest.'],
  ['It redirects to https://xn--e1afmkfd.example/%D1%86%20a', 'It redirects to https://пример.example/ц%20a'],
  ['URLs failed on www.xn--e1afmkfd.xn--p1ai.', 'URLs failed on www.пример.рф.'],
  ['URLs failed on login.example.', 'URLs failed on login.example.'],
])('says %s in the page’s own words', (text, said) => expect(inPageWords(text)).toBe(said));

it('calls a run that no process has picked up starting at first, and then not running', () => {
  const after = (ms) =>
    stateBadge({ state: 'NASCENT', attended: false, startedAt: new Date(Date.now() - ms).toISOString() });
  expect([after(0).text, after(60_000).text]).toEqual([
    expect.stringContaining('Starting'),
    expect.stringContaining('Not running'),
  ]);
});
