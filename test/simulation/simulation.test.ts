import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';

async function simulate(...words) {
  const args = ['--import', 'tsx', 'scripts/simulate.ts', ...words.map(String)];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args).catch((error) => error);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

it('keeps the guarantees through 200 stormy histories', { timeout: 400_000 }, async () => {
  const { failures, tally } = await simulate(200, 1);
  expect(failures).toEqual([]);
  for (const event of [
    'kill',
    'freeze',
    'cutOff',
    'lostReply',
    'partialBatch',
    'droppedTicket',
    'pause',
    'checkpoint',
    'damagedFile',
    'stateBatch',
    'formerPartition',
  ]) {
    expect(tally[event], event).toBeGreaterThan(20);
  }
});

it("keeps each record's identity, and reports only the site's changes, through stormy recrawls of a list", async () => {
  const { failures, tally } = await simulate('moves', 25, 1);
  expect(failures).toEqual([]);
  expect(tally.kill).toBeGreaterThan(20);
});

it.each([
  ['finishes a run that was paused at its limit, when the request to resume it has to be repeated', 7322],
  ['mends a damaged file, when the note of its damage is throttled', 5041],
])('%s', async (_, seed) => {
  expect(await simulate(1, seed)).toMatchObject({ histories: 1, failures: [] });
});

it('plays the same history for the same seed', async () => {
  const [once, again] = await Promise.all([simulate(2, 7), simulate(2, 7)]);
  expect(again).toEqual(once);
});

it.each([
  ['one host', 1, 3, [0.005, 0.005]],
  ['several fetchers that find many URLs', 300, 10, [0.015]],
  ['many hosts that each give few', 300, 1, [0.01, 0.01]],
])('holds a crawl and its recrawl to the cost cap, with %s', async (_, hosts, branches, caps) => {
  const bills = await simulate('caps', hosts, branches, ...caps);
  expect(bills.map(({ exit }) => exit)).toEqual(caps.map(() => 'FINISHED_COST_LIMIT'));
  for (const { cost, cap } of bills) expect(Math.abs(cost / cap - 1)).toBeLessThan(0.05);
});

it('reports the pace of a wide crawl', async () => {
  const { fetchers, pagesASecond } = await simulate('scale', 10, 100, 10, 25);
  expect(fetchers).toBe(1);
  // Each host has a page about every 1.2 seconds.
  expect(pagesASecond).toBeGreaterThan(6);
  expect(pagesASecond).toBeLessThan(10);
});

it('recrawls for a fraction of the writes, and looks a page up in a few reads', async () => {
  const [first, again] = await simulate('recrawl', 2, 300, 2, 20);
  expect([first.pages, again.pages]).toEqual([600, 600]);
  expect(first.unitsAPage['urls write']).toBeGreaterThanOrEqual(1);
  expect(again.unitsAPage['urls write'] ?? 0).toBeLessThan(0.05);
  for (const lookup of ['get', 'why', 'history']) expect(again[lookup].readUnits, lookup).toBeLessThan(30);
});

it('is slowed by a table that refuses most requests, and fetches each page once', async () => {
  const crawl = await simulate('throttled', 100, 10, 50);
  expect(crawl).toMatchObject({ ending: 'FINISHED', succeeded: 1000, fetched: 1000 });
  expect(crawl.refusals).toBeGreaterThan(10_000);
});
