import { expect, it } from 'vitest';
import { followRate } from '../../lib/cli/running/rate.ts';

it('holds the rate between commits, follows a change of pace, and gives none for a crawl that stands still', () => {
  const rateAt = followRate(120_000);
  expect(rateAt(0, 0)).toEqual({ perSecond: 0, ageMs: 0 });
  expect(rateAt(16_000, 16)).toEqual({ perSecond: 1, ageMs: 0 });
  expect(rateAt(46_000, 16)).toEqual({ perSecond: 1, ageMs: 30_000 });
  rateAt(76_000, 76);
  expect(rateAt(137_000, 381).perSecond).toBe(5);
  expect(rateAt(260_000, 381)).toEqual({ perSecond: 0, ageMs: 123_000 });
});
