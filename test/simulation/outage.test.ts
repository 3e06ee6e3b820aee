import { expect, it } from 'vitest';
import { createWorld, MINUTE, PAGES, SECOND } from './one-host.ts';
import { responseOf } from './web.ts';

const REFUSED = { kind: 'failure', cause: 'cannot-connect', reason: 'the connection was refused' };
const NO_NETWORK = { kind: 'failure', cause: 'cannot-connect', reason: 'no route', offline: 'likely' };

it.for([
  ['503', 20, { answer: responseOf(503) }],
  ['503 from all but robots.txt', 20, { answer: responseOf(503), spares: '/robots.txt' }],
  ['429', 500, { answer: responseOf(429), spares: '/robots.txt' }],
  ['refused connections', 1000, { answer: REFUSED }],
  ['refused connections', undefined, { answer: REFUSED }],
])('loses no page in 20 minutes of %s, with a delay of %s ms, and seldom asks', async ([, delay, outage]) => {
  const { goDown, crawl } = createWorld({ politeness: { delay } });
  goDown({ nth: 10, ms: 20 * MINUTE, ...outage });
  const result = await crawl();
  expect(result).toMatchObject({ exit: 'FINISHED', succeeded: PAGES, failed: 0 });
  expect(result.faults).toBeLessThan(20);
  expect(result.ms).toBeLessThan(28 * MINUTE);
});

it('waits for a host that served pages in the run before', async () => {
  const { goDown, crawl } = createWorld({ politeness: { delay: 20 } });
  await crawl();
  goDown({ nth: 0, ms: 20 * MINUTE, answer: REFUSED });
  expect(await crawl()).toMatchObject({ succeeded: PAGES, failed: 0 });
});

it.for([
  ['503', responseOf(503), /503/],
  ['refused connections', REFUSED, /refused/],
])('gives up on %s when its patience is spent, and says what to do', async ([, answer, cause]) => {
  const { goDown, crawl } = createWorld({ politeness: { delay: 20, patience: '10m' } });
  goDown({ nth: 11, ms: Infinity, answer });
  const result = await crawl();
  expect(result).toMatchObject({ succeeded: 10, failed: PAGES - 10 });
  expect(result.faults).toBeLessThan(25);
  expect(result.ms).toBeGreaterThan(10 * MINUTE);
  expect(result.ms).toBeLessThan(13 * MINUTE);
  expect(result.failures.join()).toMatch(/shop\.example.*frontier retry/);
  expect(result.failures.join()).toMatch(cause);
});

it.for([1, 5])('fails %i broken URLs of a healthy host without waiting for it', async (broken) => {
  const { site, crawl } = createWorld({ politeness: { delay: 20 } });
  site.fault = (path) => (path.slice(1) > 20 && path.slice(1) <= 20 + broken ? responseOf(500) : undefined);
  const result = await crawl();
  expect(result).toMatchObject({ succeeded: PAGES - broken, failed: broken });
  expect(result.ms).toBeLessThan(broken * 25 * SECOND);
});

it('fails quickly on a host that never answered', async () => {
  const { goDown, crawl } = createWorld({});
  goDown({ nth: 0, ms: Infinity, answer: REFUSED });
  const result = await crawl();
  expect(result).toMatchObject({ failed: 1, faults: 4 });
  expect(result.ms).toBeLessThan(30 * SECOND);
});

it('spends no patience and no time limit while our own network is down', async () => {
  const { goDown, crawl } = createWorld({ politeness: { delay: 20, patience: '1m' }, limits: { time: '5m' } });
  goDown({ nth: 10, ms: 60 * MINUTE, answer: NO_NETWORK });
  expect(await crawl()).toMatchObject({ exit: 'FINISHED', succeeded: PAGES, failed: 0 });
});
