import { expect, it } from 'vitest';
import { variantOf } from '../../lib/scope/variants.ts';

const listed = (name, query) =>
  variantOf(`https://wiki.example/index.php?title=Special:${name}&${query}`, `https://wiki.example/Special:${name}`);

it('judges the first pages of all lists together, in whatever size, and the later pages of each by themselves', () => {
  const first = listed('LongPages', 'limit=20&offset=0');
  expect(first).toEqual(listed('ShortPages', 'limit=500&offset=0'));
  const later = ['LongPages', 'ShortPages'].map((name) => listed(name, 'limit=50&offset=50'));
  expect([first, ...later].map(({ goesOn }) => goesOn)).toEqual([false, true, true]);
  expect(new Set([first, ...later].map(({ family }) => family)).size).toBe(3);
});
