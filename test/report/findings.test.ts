import { expect, it, onTestFinished } from 'vitest';
import { Code } from '../../lib/archive/outcome.ts';
import { partitions } from '../../lib/backends/layout.ts';
import { updateHosts } from '../../lib/frontier/hosts.ts';
import { countOutcome, newStatistics, noHostFigures } from '../../lib/report/files/run-statistics.ts';
import { diagnose, findingsOf } from '../../lib/report/status/diagnosis.ts';
import { noticesOf, warningsOf } from '../../lib/report/status/warnings.ts';
import { lockJob } from '../../lib/run/job-lock.ts';
import { openLocalBackend } from '../support/backends.ts';

const NOW = 1_000_000;
const run = { job: 'job', name: 'job', run: 1, state: 'RUNNING', workers: 1, sessions: [] };
const host = (name, state, facts) => ({
  host: name,
  precedence: 5,
  ...state,
  facts: { pages: 50, blocked: 0, errors: 0, crashes: 0, robots: {}, ...facts },
});
const delayed = (cause) => ({ delay: { cause, ms: 9000, until: NOW + 9000 } });

it.each([
  ['crawl-delay', host('a#81', { due: NOW + 9000 }, delayed('crawl-delay'))],
  ['shared', host('a#81', { due: NOW + 9000 }, delayed('shared'))],
  ['errors', host('a#81', { due: NOW + 9000 }, { ...delayed('errors'), errors: 2, lastError: 'timed out' })],
  ['snoozed', host('a#81', { due: NOW + 9000 })],
  ['no-places', host('a#81', { due: NOW })],
  ['retired', host('a#81', { retired: true })],
  ['unreachable', host('a#81', {}, { robots: { http: { is: 'unreachable', reason: 'no such host' } } })],
  ['blocked', host('a#81', {}, { blocked: 20 })],
])('names the host that is held up by %s, and no other', (cause, slow) => {
  const hosts = [slow, host('busy', { holder: 'w' }), host('done', {}, { ...delayed('delay'), blocked: 1 })];
  expect(findingsOf(run, { future: 0 }, { hosts, isWhole: true }, NOW)).toEqual([
    { cause, hosts: ['a:81'], text: expect.stringContaining('a:81') },
  ]);
});

it('names what holds up a whole run', () => {
  const findings = findingsOf({ ...run, workers: 0 }, { future: 2 }, { hosts: [], isWhole: true }, NOW);
  expect(findings.map(({ cause }) => cause)).toEqual(['no-workers', 'future']);
});

it('finds the few stalled hosts among thousands from a sample, and says so', async () => {
  const { backend, close } = await openLocalBackend();
  onTestFinished(close);
  const hosts = Array.from({ length: 4000 }, (_, n) => host(`h${n}`, {}));
  hosts.push(host('zzz', { due: Date.now() + 3_600_000 }));
  await updateHosts(
    backend.store,
    run,
    hosts.map(({ host }) => host),
    (_, index) => hosts[index],
  );
  await backend.store.write([{ partition: partitions.outbox(run.job), sort: '1', value: {} }]);
  lockJob(backend, run.name);
  expect(await diagnose(backend, run, { future: 0 })).toMatchObject([
    { cause: 'snoozed', hosts: ['zzz'] },
    { cause: 'sampled', text: expect.stringMatching(/sample of (1,)?\d{3} hosts/) },
    { cause: 'sinks', text: expect.stringContaining('1 batch') },
  ]);
});

it.each([
  [{ answered: 500, blocked: 4 }, []],
  [{ answered: 500, blocked: 1, shutOut: 1 }, [/seem to block/]],
  [{ withRecords: 30, vanished: 2, removed: 5 }, []],
  [{ withRecords: 30, vanished: 29 }, [/vanished at once/]],
  [{ removed: 30 }, [/removed at once/]],
])('judges a site with %o', (figures, warnings) => {
  const statistics = newStatistics();
  statistics.hosts.set('a', { ...noHostFigures(), ...figures });
  expect(warningsOf(statistics)).toEqual(warnings.map((warning) => expect.stringMatching(warning)));
});

const answered = (status, more) => ({ code: status, answer: { status, bytes: 0, type: 'text/html', ...more } });

it.each([
  ['alone', 1, {}, 'page', ['https://a/0']],
  ['among others', 4, {}, 'page', ['https://a/0']],
  ['on a linked page', 4, { path: 'L' }, 'page', []],
  ['as a product', 4, {}, 'product', []],
])('judges a watched part that vanishes %s', (_where, pages, entry, type, urls) => {
  const statistics = newStatistics();
  const pageState = { records: [{ type, fields: { state: 'Sold out' }, lastSeen: 2 }] };
  for (let page = 0; page < pages; page++) {
    const outcome = { host: 'a', url: `https://a/${page}`, path: '', disposition: 'succeeded', at: 2, pageState };
    countOutcome(statistics, { ...outcome, ...entry, ...answered(200), vanished: page === 0 || undefined });
  }
  const texts = urls.map((url) => expect.stringContaining(`(state) is gone from ${url} `));
  expect(noticesOf(statistics)).toEqual(urls.map((url, at) => ({ event: 'layout', host: 'a', url, text: texts[at] })));
  expect(warningsOf(statistics)).toEqual(texts);
});

const givenUp = (code, reason) => ({ disposition: 'failed', code, reason });

it.each([
  ['redirect to a password', answered(302, { location: 'https://a/password' }), 3, ['blocked']],
  ['answer 500', { ...answered(500), disposition: 'failed' }, 3, ['failed']],
  ['answer 500', { ...answered(500), disposition: 'failed' }, 2, []],
  ['time out', givenUp(Code.timedOut), 3, ['failed']],
  ['are forbidden', { disposition: 'disregarded', code: Code.forbiddenByRobots }, 3, ['blocked']],
  ['are given up after 429', givenUp(429), 4, ['blocked', 'failed']],
  ['have 429 for robots.txt', givenUp(Code.robotsUnreachable, 'the server answered 429'), 4, ['blocked', 'failed']],
  ['are not due', answered(200, { revisit: 'not-due' }), 3, []],
  ['have left the scope', { disposition: 'disregarded', code: Code.outOfScope }, 3, []],
])('judges a watch whose pages %s (%#)', (_what, trouble, count, events) => {
  const statistics = newStatistics();
  for (let page = 0; page < 4; page++) {
    const pageState = { records: [{ lastSeen: page < count ? 1 : 2 }] };
    const outcome = { host: 'a', disposition: 'succeeded', at: 2, pageState };
    countOutcome(statistics, { ...outcome, ...(page < count ? trouble : answered(200)) });
  }
  expect(noticesOf(statistics).map(({ event }) => event)).toEqual(events);
  expect(warningsOf(statistics)).toHaveLength(Math.min(events.length, 1));
});
