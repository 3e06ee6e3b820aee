import { expect, it } from 'vitest';
import { termsOf } from '../../lib/console/catalog/terms.ts';
import { recordText, wordsOf } from '../../lib/console/catalog/words.ts';

const SPELLINGS = ['36000291452', '036000291452', '0036000291452', '00036000291452'];

it.each(SPELLINGS)('finds the GTIN %s with any number of zeros before it', (gtin) => {
  const words = wordsOf(recordText({ gtin }));
  const finds = (query) => termsOf(query).every((term) => words.includes(term));
  expect([...SPELLINGS, '136000291452'].filter(finds)).toEqual(SPELLINGS);
});
