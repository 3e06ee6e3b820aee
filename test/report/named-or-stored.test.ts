import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { scratch, useCli } from '../support/cli.ts';
import { links, redirect, startSite, text } from '../support/sites.ts';

/** How a page may be addressed, and how it may answer. */
const PATHS = [
  'page/#',
  'page/#',
  'page/#',
  'a/a/a/a/#',
  'item/#/delete',
  'hidden/#',
  'p?id=#&action=history',
  `#?${'x'.repeat(2100)}`,
];
const ANSWERS = {
  whole: (out) => links(...out),
  marked: (out) => `<meta name=robots content=nofollow>${links(...out)}`,
  moved: (out) => redirect(out[0]),
  down: () => ({ status: 503 }),
  locked: () => ({ status: 401 }),
  guarded: () => ({ status: 403 }),
  large: () => 'x'.repeat(20_000),
  missing: () => ({ status: 404 }),
};

const PAGES = 12;
const pageArbitrary = fc.record({
  path: fc.constantFrom(...PATHS),
  answer: fc.oneof(fc.constant('whole'), fc.constantFrom(...Object.keys(ANSWERS))),
  out: fc.array(fc.nat(PAGES - 1), { minLength: 1, maxLength: 4 }),
});
const sites = fc.sample(fc.array(pageArbitrary, { minLength: PAGES, maxLength: PAGES }), { seed: 21, numRuns: 24 });

describe.each(KINDS)('a URL in scope that a stored page leads to, on %s', (kind) => {
  const cli = useCli(kind);

  it.for([{ scope: { maxHops: 2 } }, { limits: { pages: 60 } }])(
    'is stored or named, with %j',
    async (settings, { task }) => {
      const routes = { '/robots.txt': text('User-agent: *\nDisallow: /*/hidden/') };
      const leadsTo = new Map();
      for (const [site, pages] of sites.entries()) {
        const paths = pages.map(({ path }, n) => `/s${site}/${path.replace('#', n)}`);
        leadsTo.set(`/s${site}/`, paths.slice(0, 3));
        routes[`/s${site}/`] = links(...paths.slice(0, 3));
        for (const [n, { answer, out }] of pages.entries()) {
          const targets = out.map((other) => paths[other]);
          routes[paths[n]] = ANSWERS[answer](targets);
          leadsTo.set(paths[n], { whole: targets, marked: targets, moved: targets.slice(0, 1) }[answer] ?? []);
        }
      }
      const server = await startSite(routes);
      const seeds = sites.map((_, site) => `${server.url}s${site}/`);
      const job = { seeds, fetch: { maxSize: 15_000 }, politeness: { retries: 0, patience: '1s' }, ...settings };
      const name = `generated${task.id}`.replace(/\W/g, '');
      await cli.crawl(name, scratch({ 'job.json': job })('job.json'));

      const pathOf = ({ url }) => url.slice(server.origin.length);
      const pages = await cli.rows('export', name, '--format', 'pages');
      const stored = new Set(pages.filter(({ status }) => status < 400 || status === 404).map(pathOf));
      const named = new Set((await cli.rows('check', name)).map(pathOf));
      const wanted = [...stored].flatMap((path) => leadsTo.get(path));
      expect(wanted.filter((path) => !stored.has(path) && !named.has(path))).toEqual([]);
      expect([...named].filter((path) => stored.has(path))).toEqual([]);
      expect(Math.min(named.size, stored.size)).toBeGreaterThan(20);
    },
  );
});
