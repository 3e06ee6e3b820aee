import { describe, expect, it } from 'vitest';
import { retryOf, withLastGoodRecords, withStoredFindings } from '../../lib/worker/visit/outcomes.ts';
import { hasNewPaging, isDue, nextInterval, pagingOf } from '../../lib/worker/visit/revisit.ts';

const outcome = Object.freeze({ id: 'a', path: 'L', disposition: 'failed', code: 503, at: 1000, attempt: 2 });

describe('a failed attempt', () => {
  const reply = (blame) => ({ classification: { retryable: true }, blame, at: 1000, ms: 50, delayMs: 100 });

  it('is repeated after a wait that doubles, until the retries are spent', () => {
    expect(retryOf(outcome, reply('url'), 2)).toMatchObject({ disposition: 'retry', attempt: 2, retryAt: 3050 });
    expect(retryOf(outcome, reply('url'), 1)).toBeUndefined();
  });

  it.for(['host', 'ours'])('costs the URL nothing if the blame is %s', (blame) => {
    expect(retryOf(outcome, reply(blame), 0)).toMatchObject({ disposition: 'retry', attempt: 1, retryAt: 1200 });
  });

  it('is repeated only once for a guessed sitemap', () => {
    expect(retryOf({ ...outcome, kind: 'sitemap', path: 'X' }, reply('url'), 9)).toBeUndefined();
  });
});

describe('the run before', () => {
  const before = {
    answer: { digest: 'old' },
    links: ['/b'],
    pageState: { records: [1] },
    notes: ['soft-404', 'bad-chunk'],
  };

  it('lends an unchanged page the notes of its body, and not those of its exchange', () => {
    expect(withStoredFindings(outcome, before)).toMatchObject({ links: ['/b'], notes: ['soft-404'] });
  });

  it('lends a page that was not seen whole its records, so that there is no change', () => {
    const cut = Object.freeze({ ...outcome, pageState: { records: [] }, changes: [{ change: 'removed' }] });
    expect(withLastGoodRecords(cut, before)).toMatchObject({
      pageState: before.pageState,
      changes: undefined,
      earlier: before.answer,
    });
    expect(withLastGoodRecords(cut, undefined).pageState).toBe(cut.pageState);
  });
});

describe('a stored page', () => {
  const bounds = { min: 100, max: 400 };

  it('is due later while it stays the same, and sooner once it changes', () => {
    expect([false, true].map((changed) => nextInterval(bounds, { interval: 300 }, changed))).toEqual([400, 150]);
    expect([189, 190].map((now) => isDue(bounds, { interval: 200, checkedAt: 0 }, now))).toEqual([false, true]);
  });

  it('is asked for in full only if a 304 tells of other pages', () => {
    const stored = { paging: pagingOf({ headers: { 'x-total-count': ['20'], link: ['</2>; rel=next'] } }) };
    const heads = [{}, { 'x-total-count': ['20'] }, { link: ['</a.css>; rel=preload'] }, { 'x-total-count': ['21'] }];
    expect(heads.map((headers) => hasNewPaging({ headers }, stored))).toEqual([false, false, false, true]);
  });
});
