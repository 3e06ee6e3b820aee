import { expect, it } from 'vitest';
import { fieldsText } from '../../lib/query/catalog/row-text.ts';
import { filterTerms, rowWords } from '../../lib/query/words.ts';

const SPELLINGS = ['36000291452', '036000291452', '0036000291452', '00036000291452'];

it.each(SPELLINGS)('finds the GTIN %s with any number of zeros before it', (gtin) => {
  const words = rowWords(fieldsText({ gtin }));
  const finds = (query) => filterTerms(query).every((term) => words.includes(term));
  expect([...SPELLINGS, '136000291452'].filter(finds)).toEqual(SPELLINGS);
});
