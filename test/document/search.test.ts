import fc from 'fast-check';
import { expect, it } from 'vitest';
import { includesWord } from '../../lib/document/search.ts';

it('finds a word wherever `includes` does', () => {
  const pieces = fc.array(fc.constantFrom('ass', 'word', 'a', 'w', 'assword', ' ', 'é'), { maxLength: 6 });
  fc.assert(
    fc.property(pieces, (some) => {
      const bytes = Buffer.from(some.join(''));
      expect(includesWord(bytes, 'assword', 'w')).toBe(bytes.includes('assword'));
    }),
    { seed: 1, numRuns: 500 },
  );
});
