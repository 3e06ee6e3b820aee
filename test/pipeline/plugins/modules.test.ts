import { expect, test } from 'vitest';
import { pageOf, pipelineOf, product, visits } from '../pages.ts';

const at = (path) => pageOf(product(), { url: `https://shop.example/${path}` });

test('a TypeScript extractor may import Gossamer, cheerio and its neighbours', async () => {
  const [{ changes, errors }] = await visits(
    { extract: { type: 'module', module: 'e.ts', options: { selector: 'h1' } } },
    [product()],
    {
      'loud.ts': 'export const loud = (text: string): string => text.toUpperCase();',
      'e.ts': `import { defineExtractor } from 'gossamer-crawler';
        import { load } from 'cheerio/slim';
        import { loud } from './loud.ts';
        export default defineExtractor<{ selector: string }>({
          extract: ({ text }, { selector }) => ({ type: 'shout', name: loud(load(text)(selector).text()), none: null }),
        });`,
    },
  );
  expect(errors).toEqual([]);
  expect(changes).toMatchObject([{ record: { type: 'shout', name: 'KETTLE' } }]);
  expect(changes[0].record).not.toHaveProperty('none');
});

test.each([
  ['throws', 'throw new Error("no luck")', /no luck/],
  ['never settles', 'await new Promise(() => {})', /timed out/],
  ['loops', 'for (;;);', /timed out/],
  ['exits', 'process.exit(3)', /exited with code 3/],
  ['throws from a timer', 'await new Promise(() => setTimeout(() => { throw new Error("late") }))', /late/],
  ['returns nonsense', 'return { links: 5 }', /must return/],
])('a valve that %s costs only that page an error', async (_how, statement, message) => {
  const pipeline = await pipelineOf(
    { extract: 'product', valves: { module: 'v.js', timeout: '700ms' } },
    {
      'v.js': `export default { async pass({ url }) { if (url.endsWith('bad')) { ${statement} } return { notes: ['seen'] }; } }`,
    },
  );
  const [bad, good] = await Promise.all([pipeline.pass(at('bad'), undefined), pipeline.pass(at('good'), undefined)]);
  expect(bad.errors).toEqual([{ valve: 'v.js', message: expect.stringMatching(message) }]);
  expect([bad.refused, bad.changes.length]).toEqual([undefined, 1]);
  expect(good).toMatchObject({ errors: [], notes: ['seen'] });
});

test('valves run in order, and may change links or drop the page', async () => {
  const pipeline = await pipelineOf(
    { valves: ['add.js', { module: 'drop.js', match: '*/private' }] },
    {
      'add.js': `module.exports = { pass: ({ links }) => ({ links: [...links, 'more', 'mailto:a@b.example'] }) }`,
      'drop.js': 'export default ({ links }) => ({ drop: `${links.length} link` })',
    },
  );
  expect((await pipeline.pass(at('public'), undefined)).next).toEqual([{ url: 'https://shop.example/more', hop: 'L' }]);
  expect(await pipeline.pass(at('private'), undefined)).toMatchObject({
    refused: 'drop.js: 1 link',
    links: [],
    dropped: { 'drop.js': 1 },
  });
});

test('the failure of a module that makes or rewrites records is no change', async () => {
  const files = {
    'e.js': `export default ({ text }) => { if (text.includes('fail')) throw 'no'; return { name: 'A' }; }`,
    'v.js': `export default ({ text, records }) => {
      if (text.includes('fail')) throw 'no';
      return { records: records.map((record) => ({ ...record, fields: { ...record.fields, price: 1 } })) };
    }`,
  };
  for (const job of [{ extract: { type: 'module', module: 'e.js' } }, { extract: 'product', valves: 'v.js' }]) {
    const [first, next] = await visits(job, [product(), `${product()}fail`], files);
    expect(first.changes).toHaveLength(1);
    expect(next).toMatchObject({ changes: [], pageState: first.pageState, errors: [{ message: 'no' }] });
    expect(next.vanished).toBeUndefined();
  }
});

test('hooks report their own faults, and modules that cannot load', async () => {
  const pipeline = await pipelineOf(
    { valves: ['hooks.js', 'broken.ts', 'absent.ts'] },
    {
      'hooks.js': 'export default { pass() {}, finish({ job, run }) { throw new Error(`${job} ${run}`); } }',
      'broken.ts': 'export default {',
    },
  );
  const run = { job: 'shop', run: 2 };
  expect(await pipeline.start(run)).toEqual([
    expect.stringMatching(/does not compile/),
    expect.stringMatching(/does not exist/),
  ]);
  expect((await pipeline.finish(run))[0]).toBe('hooks.js failed in finish(): shop 2 (hooks.js:1)');
});
