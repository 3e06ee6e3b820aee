import { expect, it } from 'vitest';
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
