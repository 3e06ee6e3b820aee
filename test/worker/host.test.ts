import { expect, it, onTestFinished } from 'vitest';
import { systemClock as clock } from '../../lib/backends/clock.ts';
import { createClient } from '../../lib/fetch/client.ts';
import { noFacts } from '../../lib/frontier/hosts.ts';
import { jobSchema } from '../../lib/job/schema.ts';
import { hostKey } from '../../lib/scope/url.ts';
import { request } from '../../lib/worker/host/request.ts';
import { checkRobots } from '../../lib/worker/host/robots.ts';
import { createThrottle } from '../../lib/worker/host/throttle.ts';
import { redirect, startSite, text } from '../support/sites.ts';

/** A host with no store behind it, and a function that asks robots.txt about one of its paths. */
function open(site) {
  const job = jobSchema.parse({ politeness: { retries: 0 } });
  const client = createClient({ job, allowsPrivate: () => true, isSeedOrigin: () => false });
  onTestFinished(client.close);
  const { signal } = new AbortController();
  const signals = { leave: signal, stop: signal, cut: signal };
  const throttleOf = () => createThrottle(client, clock, signals);
  const host = {
    ...{ name: hostKey(new URL(site.url)), job, client, clock, signals, throttleOf, throttle: throttleOf() },
    ...{
      rules: { delay: 0 },
      facts: noFacts(),
      robots: new Map(),
      jar: { header: () => undefined },
      blame: async () => 'url',
    },
  };
  return { host, check: (path) => checkRobots(host, { url: site.origin + path, path: '' }) };
}

it('reads robots.txt once, wherever it redirects', async () => {
  const other = await startSite({ '/rules': text('User-agent: *\nDisallow: /no') }, '127.0.0.2');
  const site = await startSite({ '/robots.txt': redirect(`${other.url}rules`) });
  const { check } = open(site);
  expect([await check('/yes'), await check('/no')]).toMatchObject([
    'allowed',
    { disposition: 'disregarded', code: -9998 },
  ]);
  expect([site.hits.length, other.hits.length]).toEqual([1, 1]);
});

it('forgets the rules of a robots.txt that has gone', async () => {
  const site = await startSite({ '/robots.txt': text('User-agent: *\nDisallow: /') });
  const { host, check } = open(site);
  expect(await check('/a')).toMatchObject({ code: -9998 });
  delete site.routes['/robots.txt'];
  host.facts.robots.http.until = 0;
  expect(await check('/a')).toBe('allowed');
});

it('fails every URL of a host whose robots.txt answers 500', async () => {
  const site = await startSite({ '/robots.txt': { status: 500 } });
  const { check } = open(site);
  expect([await check('/a'), await check('/b')]).toMatchObject([{ code: -61 }, { code: -61 }]);
  expect(site.hits).toHaveLength(1);
});

it('leaves a long Retry-After to a later turn', async () => {
  const site = await startSite({ '*': { status: 429, headers: { 'retry-after': '600' } } });
  const { host } = open(site);
  expect(await request(host, { url: site.url })).toMatchObject({
    classification: { retryable: true },
    delayMs: 600_000,
  });
  expect(await request(host, { url: site.url })).toBeUndefined();
  expect(host.facts).toMatchObject({ errors: 1, delay: { cause: 'retry-after' } });
  expect(site.hits).toHaveLength(1);
});
