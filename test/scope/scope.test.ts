import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { jobSchema } from '../../lib/job/schema.ts';
import { createScope, linkHops, nextPath, rootAfterRedirect, rootKey } from '../../lib/scope/scope.ts';
import { createIdentity } from '../../lib/scope/url.ts';

const SITE = 'https://a.example';
const identify = createIdentity(jobSchema.parse({}));
const absolute = (reference) => new URL(reference, SITE).href;

/** Gives the refusal's code for a URL, or undefined if it is in scope. */
function judge(seeds, scope = {}) {
  const job = jobSchema.parse({ scope });
  const keys = new Set(seeds.map((seed) => rootKey(absolute(seed), job.scope.mode)));
  const refusalOf = createScope(job, (key) => keys.has(key), Date.UTC(2026, 5));
  return (url, path = 'L', root = seeds[0]) => refusalOf(identify(absolute(url)), { root: absolute(root), path })?.code;
}

describe('modes', () => {
  it.each([
    ['prefix', '/docs/', ['/docs/a/b', '/docs', '/%64ocs/a', 'http://www.a.example/docs/a'], ['/docs2', '/', '/Docs/']],
    ['prefix', '/docs/index.html?a=/b/', ['/docs/a'], ['/a']],
    ['prefix', '/p/1', ['/p/2'], ['/q']],
    ['host', '//www.a.example/docs/', ['http://a.example/'], ['//b.a.example/', '//a.example:81/', '//a.example.org/']],
    ['domain', '//shop.a.co.uk/', ['//a.co.uk:81/', '//x.y.a.co.uk/'], ['//b.co.uk/']],
    ['domain', '//ann.github.io/', ['//x.ann.github.io/'], ['//bob.github.io/']],
    ['domain', '//127.1.0.1/', ['//127.1.0.1:81/'], ['//127.2.0.1/']],
    ['any', '/docs/', ['//b.example/'], []],
  ])('measures %s scope from %s', (mode, seed, inside, outside) => {
    const code = judge([seed], { mode });
    expect(inside.filter((url) => code(url))).toEqual([]);
    expect(outside.filter((url) => code(url) !== -5000)).toEqual([]);
  });

  it.each(['prefix', 'host', 'domain'])('takes a link to under another seed in %s mode', (mode) => {
    expect(judge(['/a/', '//b.example/p/0'], { mode })('//b.example/p/7')).toBeUndefined();
  });

  it('matches a pattern as an address bar shows the URL', () => {
    expect(judge(['/'], { exclude: ['*/thé vert/*'] })('/th%c3%a9%20vert/%')).toBe(-5001);
  });

  it('narrows the scope by only, but for seeds and their redirects', () => {
    const code = judge(['/'], { only: ['path:^/blog/\\d+$', 'path:example'] });
    expect([code('/blog/1?a=b'), code('/shop', ''), code('/shop', 'R')]).toEqual([undefined, undefined, undefined]);
    expect([code('/shop'), code('/shop?to=/blog/1'), code('/shop', 'M')]).toEqual([-5001, -5001, -5001]);
  });

  it('lets include widen the scope and exclude overrule everything', () => {
    const code = judge(['/docs/'], { include: ['*/blog/*'], exclude: ['re:draft'] });
    expect([code('/blog/1'), code('/blog/draft'), code('/docs/draft', '')]).toEqual([undefined, -5001, -5001]);
  });
});

describe('redirects', () => {
  const moved = (root, path, to) => rootAfterRedirect({ root: absolute(root), path }, identify(absolute(to)));

  it('moves the root only with a seed that stays in its site', () => {
    expect(moved('/old/', 'R', '//m.a.example/new/')).toEqual({
      root: absolute('//m.a.example/new/'),
      leftSite: false,
    });
    expect(moved('/old/', 'R', '//b.example/')).toEqual({ root: absolute('/old/'), leftSite: true });
    expect(moved('/old/', 'LR', '/new/')).toEqual({ root: absolute('/old/'), leftSite: false });
  });

  it('keeps the old root in force beside the new', () => {
    const code = judge(['/old/']);
    expect(['/new/a', '/old/a', '/b'].map((url) => code(url, 'RL', '/new/'))).toEqual([undefined, undefined, -5000]);
  });

  it('takes a seed without its slash for a folder once it redirects there', () => {
    expect(judge(['/docs'])('/blog/', 'RL', '/docs/')).toBe(-5000);
    expect(judge(['/'])('/blog/', 'RL', '/docs/')).toBeUndefined();
  });

  it("fetches another site for a seed's redirect alone, and ends a chain after 20", () => {
    const code = judge(['/']);
    const codes = ['RR', 'RL', 'LR', 'R'.repeat(20), 'R'.repeat(21)].map((path) => code('//b.example/', path));
    expect(codes).toEqual([undefined, -5000, -5000, undefined, -4001]);
  });
});

describe('hops', () => {
  it('counts links and sitemap entries, not redirects or embeds', () => {
    const code = judge(['/'], { maxHops: 2, embeds: true });
    expect(['RLRLRE', 'PML', 'LLL', 'MLL'].map((path) => code('/a', path))).toEqual([
      undefined,
      undefined,
      -4001,
      -4001,
    ]);
  });

  it('takes embeds from any host, when asked and within their limit', () => {
    const code = judge(['/'], { embeds: true, maxEmbedHops: 2 });
    expect(['LERE', 'LEERE', 'LEL'].map((path) => code('//cdn.example/', path))).toEqual([undefined, -4002, -5000]);
    expect(judge(['/'])('/a.png', 'E')).toBe(-5000);
  });

  it('keeps a path short and its count of links exact', () => {
    const hops = fc.array(fc.constantFrom(...'LLREMP'), { maxLength: 300, size: 'max' });
    const isExact = (letters) => {
      const path = letters.reduce((soFar, hop) => nextPath(soFar, hop), '');
      expect(path.length).toBeLessThan(55);
      expect(linkHops(path)).toBe(letters.filter((hop) => 'LM'.includes(hop)).length);
    };
    fc.assert(fc.property(hops, isExact), { seed: 1 });
  });
});

describe('traps', () => {
  const code = judge(['/'], { maxHops: 100_000 });
  const month = (n) => String((((n % 12) + 12) % 12) + 1).padStart(2, '0');
  const year = (n) => 2026 + Math.floor(n / 12);

  /** How many pages of a chain are fetched, up to 1,500. */
  function followed(step) {
    let [url, path] = [absolute('/'), ''];
    for (let n = 0; n < 1500; n++) {
      [url, path] = [new URL(step(n, url), url).href, nextPath(path, 'L')];
      if (code(url, path)) return n;
    }
    return Infinity;
  }

  it.each([
    ['a folder', 3, () => 'more/'],
    ['a link without its scheme', 2, () => 'www.b.example/terms/'],
    ['a relative page link', 3, (n) => `page/${n}/`],
    ['ever new folders', 24, (n) => `f${n}/`],
    ['a repeated parameter', 2, (n, url) => `${url}${n ? '&' : '?'}lang=en`],
    ['a parameter added anew', 10, (n, url) => `${url}${n ? '&' : '?'}p=${n}`],
    ['a return address', 4, (_, url) => `/login?next=${encodeURIComponent(url)}`],
    ['an overlong URL', 20, (n) => `/${'x'.repeat(100 * (n + 1))}`],
    ['months ahead', 36, (n) => `/on/${year(n)}/${month(n)}/`],
    ['months ahead in a query', 36, (n) => `/?month=${(n % 12) + 1}&year=${year(n)}`],
    ['short names for month and year', 36, (n) => `/?y=${year(n)}&m=${(n % 12) + 1}`],
    ['events ahead', 36, (n) => `/events/${year(n)}/${(n % 12) + 1}`],
    ['compact dates', 36, (n) => `/?date=${year(n)}${month(n)}01`],
    ['years ahead', 8, (n) => `/calendar/${2026 + n}`],
    ['a calendar going back', 61, (n) => `/calendar?d=${year(-n)}-${month(-n)}`],
  ])('ends %s after at most %i pages', (_, most, step) => expect(followed(step)).toBeLessThanOrEqual(most));

  it.each([
    ['numbered by query', (n) => `/list?page=${n + 1000}`],
    ['numbered by path', (n) => `/events/page/${n + 1900}/`],
    ['of a calendar shop', (n) => `/calendars/page/${n + 1900}`],
    ['of past months', (n) => `/archive/${year(-n)}/${month(-n)}/`],
    ['of ids like years', (n) => `/kettles/${2000 + n}`],
    ['of ids like dates', (n) => `/product/${2000 + n}-${month(n)}`],
    ['of sharded files', (n) => `/files/000/000/000/${n}/2011/11/11/11`],
    ['with many ticked filters', (n) => `/?${[...'abcdefghijklmn'].map((size) => `size[]=${size}`).join('&')}&p=${n}`],
  ])('follows a listing %s to its end', (_, step) => expect(followed(step)).toBe(Infinity));

  it('trusts what a sitemap lists and what a seed holds', () => {
    expect([code('/a/a/a/a/'), code('/a/a/a/a/', 'M')]).toEqual([-5000, undefined]);
    expect(judge(['/a/a/a/a/'])('/a/a/a/a/b')).toBeUndefined();
  });
});
