import { describe, expect, it } from 'vitest';
import { statusOf } from '../../lib/api/firecrawl/crawls.ts';
import { fitted } from '../../lib/api/firecrawl/document.ts';
import { crawlRequest, scrapeRequest } from '../../lib/api/firecrawl/requests.ts';
import { renderOf, scopeOf } from '../../lib/api/firecrawl/settings.ts';
import { parseInput } from '../../lib/api/route.ts';
import { fittedRow } from '../../lib/api/tools/rows.ts';
import { pieceOf } from '../../lib/api/tools/text.ts';
import { inToolWords } from '../../lib/api/tools/words.ts';
import { CAUSES, describeGaps } from '../../lib/report/check/causes.ts';
import { callerJob } from '../../lib/operations/callers/definition.ts';
import { expiryOf } from '../../lib/operations/callers/timer.ts';
import { jsonBytes } from '../../lib/operations/paging.ts';
import { createScope, rootKey } from '../../lib/scope/scope.ts';
import { createIdentity } from '../../lib/scope/url.ts';

const url = 'https://a.example/docs';

describe("a caller's job", () => {
  it.each([
    [{ urls: ['./package.json'] }, 'cannot be crawled'],
    [{ urls: ['file:///etc/hosts'] }, 'only http'],
    [{ urls: ['http://0x7f.1/'] }, 'private address'],
    [{ urls: ['http://a.localhost./'] }, 'private address'],
    [{ urls: [`${url}?key=\${HOME}`] }, 'SECRET'],
    [{ render: { steps: [{ fill: 'input', with: '${HOME}' }] } }, 'SECRET'],
    [{ extract: 'module' }, 'Only a job file'],
    [{ extract: [[{ type: 'product', module: 'package.json' }]] }, 'Only a job file'],
    [{ extract: { type: 'selectors', fields: { a: 'p[' } } }, 'CSS selector'],
    [{ pages: 100_001 }, 'limit of 100,000'],
    [{ urls: Array(900).fill(`${url}?${'a'.repeat(300)}`) }, 'over 250 kB'],
  ])('is refused (%#)', (settings, message) => {
    expect(() => callerJob({ urls: [url], ...settings }, {})).toThrow(message);
  });

  it.each(['css', 'modul'])('is offered no module in place of the extractor %s', (type) =>
    expect(() => callerJob({ urls: [url], extract: { type } }, {})).toThrow(/Expected one of(?!.*module).*selectors/s),
  );

  it('lacks pages for reasons that name no command or flag', () => {
    for (const cause of Object.keys(CAUSES)) {
      const text = inToolWords(describeGaps(cause, 2));
      expect(text).toContain(CAUSES[cause].what);
      expect(text).not.toMatch(/gossamer| --/);
    }
  });

  it('takes nothing but what is listed, and no shorter delay', () => {
    const extras = {
      sinks: [{ type: 'file', path: 'x' }],
      fetch: { proxy: url },
      scope: { allowPrivate: true, trustSeeds: true },
    };
    expect(callerJob({ urls: [url], delay: 5, ...extras }, { allowPrivate: true })).toEqual(
      callerJob({ urls: [url] }, {}),
    );
    expect(callerJob({ urls: [url], delay: 5000 }, {})).toMatchObject({
      politeness: { delay: 5000 },
      scope: { allowPrivate: false, trustSeeds: false },
    });
  });

  it('expires only after its end, and not once its owner has run it again', () => {
    const entry = { createdAt: 1, caller: { keptFor: 100 } };
    const runs = [
      { run: 1, state: 'PAUSED' },
      { run: 1, state: 'FINISHED', endedAt: 5 },
      { run: 2, state: 'FINISHED', endedAt: 9 },
    ];
    expect(runs.map((run) => expiryOf(entry, run, 1000))).toEqual([1100, 105, undefined]);
  });
});

describe("Firecrawl's options", () => {
  it.each([
    [{ formats: ['json'] }, 'the format "json"'],
    [{ formats: [{ type: 'changeTracking', modes: ['json'] }] }, 'changeTracking "json"'],
    [{ formats: [{ type: 'screenshot', viewport: {} }] }, 'viewport'],
    [{ actions: [{ type: 'executeJavascript', script: '' }] }, 'executeJavascript'],
    [{ headers: { cookie: 'a' } }, '"headers"'],
    [{ mobile: true }, '"mobile"'],
    [{ newOption: 1 }, '"newOption"'],
  ])('refuse %j by name', (options, name) => {
    expect(() => parseInput(scrapeRequest, { url, ...options })).toThrow(name);
    expect(() => parseInput(crawlRequest, { url, scrapeOptions: options })).toThrow(name.replace(/^"/, ''));
  });

  it('pass where they ask for nothing, as the defaults of the Python SDK do', () => {
    const scrapeOptions = {
      mobile: false,
      skipTlsVerification: true,
      removeBase64Images: true,
      blockAds: true,
      maxAge: 1,
      headers: {},
      location: null,
    };
    expect(parseInput(crawlRequest, { url, scrapeOptions, ignoreRobotsTxt: false, limit: null })).toMatchObject({
      url,
    });
    expect(() => parseInput(crawlRequest, { url, ignoreRobotsTxt: true })).toThrow(
      'does not offer ignoring robots.txt',
    );
  });

  it.each([
    [{}, ['/docs/a', '/docs/b']],
    [{ crawlEntireDomain: true }, ['/docs/a', '/docs/b', '/docs2', '/blog/1']],
    [{ includePaths: ['^/blog/\\d$', 'example'] }, ['/blog/1']],
    [
      { excludePaths: ['example/docs/a'], regexOnFullURL: true, allowSubdomains: true },
      ['/docs/b', '//w.a.example/docs/'],
    ],
  ])('%j give a scope', (options, taken) => {
    const job = callerJob({ urls: [url], scope: scopeOf(url, options) }, {});
    const refusal = createScope(job, (key) => key === rootKey(url, job.scope.mode), 0);
    const all = ['/docs/a', '/docs/b', '/docs2', '/blog/1', '//w.a.example/docs/', '//b.example/docs/'];
    expect(
      all.filter((path) => !refusal(createIdentity(job)(new URL(path, url).href), { root: url, path: 'L' })),
    ).toEqual(taken);
  });

  it('turn actions into steps', () => {
    const actions = [
      { type: 'click', selector: '#q' },
      { type: 'write', text: 'tea' },
      { type: 'wait', selector: '.hit' },
    ];
    expect(renderOf({ actions })).toMatchObject({
      steps: [{ click: '#q' }, { fill: '#q', with: 'tea' }],
      waitFor: '.hit',
    });
  });

  it('call a crawl failed that its cost has cut short', () => {
    const ended = (exit) => statusOf({ state: 'FINISHED', exit, totals: { counts: { succeeded: 1 } } });
    expect(['FINISHED_DOCUMENT_LIMIT', 'FINISHED_COST_LIMIT'].map(ended)).toEqual(['completed', 'failed']);
  });
});

describe('what is too long', () => {
  it('is cut from a document or a row, which says so', () => {
    const document = fitted({ markdown: '茶"'.repeat(5000), rawHtml: 'x', metadata: {} }, 3000);
    expect(document).toEqual({
      markdown: expect.stringMatching(/^(茶"){500}/),
      metadata: {},
      warning: expect.stringContaining('rawHtml, the end'),
    });
    expect(jsonBytes({ ...document, warning: undefined })).toBeLessThanOrEqual(3000);
    const row = fittedRow({ id: 1, text: 'x'.repeat(9000), list: Array(9000).fill(1) }, 1000);
    expect([row.id, jsonBytes(row) <= 1000, row.list.at(-1)]).toEqual([1, true, '[cut from 9000 entries]']);
  });

  it('comes in pieces that are whole characters', () => {
    const pieces = [];
    for (let offset = 0; offset !== undefined; offset = pieces.at(-1).nextOffset)
      pieces.push(pieceOf({ text: 'a🍵🍵b' }, { format: 'raw', offset, length: 2 }));
    expect(pieces.map(({ raw }) => raw)).toEqual(['a🍵', '🍵', 'b']);
  });
});
