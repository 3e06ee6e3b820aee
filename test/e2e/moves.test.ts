import { describe, expect, it } from 'vitest';
import { product } from '../pipeline/pages.ts';
import { KINDS } from '../support/backends.ts';
import { useCli } from '../support/cli.ts';
import { links, redirect, startSite } from '../support/sites.ts';
import { gist, json, runsOf, startHook } from './lists.ts';

const itemsUpTo = (count) => Array.from({ length: count }, (_, n) => ({ id: `j${n + 1}`, price: 100 + n }));
const CARDS = { type: 'selectors', each: 'li', key: 'id', fields: { id: 'b', price: { selector: 'u', as: 'price' } } };

/** Three items to a page. `down` is the number of a page that fails. */
async function startBoard(items) {
  const board = { items, down: 0 };
  const site = await startSite({
    '*': ({ path }) => {
      const page = Number(/\d+/.exec(path)?.[0] ?? 1);
      const cards = board.items
        .slice(page * 3 - 3, page * 3)
        .map(({ id, price }) => `<li><b>${id}</b> <u>${price}</u></li>`);
      return page === board.down
        ? { status: 500 }
        : cards.join('') + (page * 3 < board.items.length ? links(`/?page=${page + 1}`) : '');
    },
  });
  return Object.assign(board, site);
}

describe('a list that is read again', () => {
  const cli = useCli('local');

  it('gives a row once, though its pager names the first page again and the top row heads every page', async () => {
    const items = itemsUpTo(4);
    const site = await startSite({
      '*': ({ path }) =>
        (path.endsWith('2') ? [items[0], ...items.slice(3)] : items.slice(0, 3))
          .map(({ id, price }) => `<li><b>${id}</b> <u>${price}</u></li>`)
          .join('') + links('/?page=1', '/?page=2'),
    });
    const run = runsOf(cli, 'pager', { seeds: [site.url], extract: CARDS }, 'id');
    expect((await run()).rows).toHaveLength(4);
    items.unshift({ id: 'new', price: 1 });
    const { changes, rows } = await run();
    expect([changes, rows.length]).toEqual([['added new'], 5]);
  });

  it('raises an alert for a record that comes back cheaper on another page', async () => {
    const board = await startBoard(itemsUpTo(7));
    const falls = await startHook({ field: 'price', falls: '10%' });
    const run = runsOf(cli, 'back', { seeds: [board.url], extract: CARDS, sinks: [falls.sink] }, 'id');
    await run();
    board.items = board.items.slice(1, 6);
    await run();
    board.items.splice(3, 0, { id: 'j1', price: 50 }, { id: 'j7', price: 60 });
    expect((await run()).changes).toEqual(['added j1', 'added j7']);
    expect(falls.take().flatMap(({ alerts }) => alerts)).toMatchObject([
      { from: 100, to: 50 },
      { from: 106, to: 60 },
    ]);
  });

  it('ends where its answer says so, and names a mistyped cursor', async () => {
    const api = await startSite({
      '*': ({ path }) => {
        const isLast = path.includes('after');
        return json({ items: [{ id: path }], pageInfo: { endCursor: isLast ? 'b' : 'a', hasNextPage: !isLast } });
      },
    });
    const job = (cursor) => ({
      seeds: [api.url],
      paginate: { cursor, into: 'after' },
      extract: { type: 'json', each: '$.items' },
    });
    await runsOf(cli, 'relay', job('$.pageInfo.endCursor'), 'id')();
    expect(api.paths()).toEqual(['/', '/?after=a']);
    const { summary } = await runsOf(cli, 'typo', job('$.pageinfo.endCursor'), 'id')();
    expect(summary.warnings.join()).toContain('Did you mean $.pageInfo.endCursor?');
  });

  it('keeps the rows behind an error that came with status 200, also when one run is kept', async () => {
    let isDown = false;
    const items = itemsUpTo(9);
    const api = await startSite({
      '*': ({ path }) => {
        const from = Number(/\d+$/.exec(path)?.[0] ?? 0);
        if (from >= items.length) return { ...json({ code: 'invalid_page_number' }), status: 400 };
        return json(isDown && from === 3 ? { error: 'busy' } : { items: items.slice(from, from + 3) });
      },
    });
    const extract = { type: 'json', each: '$.items' };
    const run = runsOf(cli, 'busy', { seeds: [api.url], paginate: { count: 'offset' }, extract, keepRuns: 1 }, 'id');
    await run();
    isDown = true;
    const second = await run();
    expect([second.changes, second.rows.length]).toEqual([[], 9]);
    expect(second.summary.warnings.join()).toContain('?offset=3: the list breaks off here');
    isDown = false;
    items.pop();
    const third = await run();
    expect([third.changes, third.summary.gaps]).toEqual([['removed j9'], undefined]);
  });
});

describe.each(KINDS)('a record that moves, on %s', (kind) => {
  const cli = useCli(kind);

  it('keeps its key, its past and its alerts as it slides through a list', async () => {
    const board = await startBoard(itemsUpTo(12));
    const [all, falls] = [await startHook(), await startHook({ field: 'price', falls: '10%' })];
    const run = runsOf(cli, 'board', { seeds: [board.url], extract: CARDS, sinks: [all.sink, falls.sink] }, 'id');
    const first = await run();
    all.take();

    board.items.unshift({ id: 'new', price: 1 });
    board.items[3].price = 96;
    const second = await run();
    expect(second.changes).toEqual(['added new', 'changed j3 price 102>96']);
    expect(all.take().map(gist('id')).sort()).toEqual(second.changes);
    expect(second.row('j3')).toMatchObject({
      url: `${board.url}?page=2`,
      key: first.row('j3').key,
      firstSeen: first.row('j3').firstSeen,
    });
    expect(falls.take()).toEqual([]);

    board.items.splice(0, 2);
    board.items[1].price = 90;
    const third = await run();
    expect(third.changes).toEqual(['changed j3 price 96>90', 'removed j1', 'removed new']);
    expect(third.rows).toHaveLength(11);
    expect(third.summary).not.toHaveProperty('gaps');
    expect(falls.take()).toMatchObject([{ key: first.row('j3').key, alerts: [{ from: 102, to: 90 }] }]);
    const history = await cli.rows('export', 'board', '--format', 'history');
    expect(history.filter(({ id }) => id === 'j3').map(({ price }) => price)).toEqual([102, 96, 90]);
    expect((await cli.rows('log', 'board')).filter(({ url }) => url === board.url)).toHaveLength(1);
    expect((await cli.ok('export', 'board', '--format', 'cdxj')).stdout.match(/page=2 /g)).toHaveLength(1);
    expect((await cli.ok('report', 'board', '--html')).stdout.match(/>removed</gi)).toHaveLength(2);
  });

  it('is not removed while its list is broken off, nor listed twice', async () => {
    const board = await startBoard(itemsUpTo(12));
    const run = runsOf(cli, 'cut', { seeds: [board.url], extract: CARDS, politeness: { retries: 0 } }, 'id');
    await run();
    board.down = 3;
    board.items.splice(0, 1);
    const second = await run();
    expect([second.changes, second.rows.length, second.summary.gaps]).toEqual([[], 12, { 'list-cut': 1 }]);
    board.down = 0;
    const third = await run();
    expect([third.changes, third.rows.length]).toEqual([['removed j1'], 11]);
  });

  it('is found again by a run that goes on past its page limit', async () => {
    const board = await startBoard(itemsUpTo(12));
    const run = runsOf(cli, 'limit', { seeds: [board.url], extract: CARDS }, 'id');
    await run();
    board.items.unshift({ id: 'new', price: 1 });
    const cut = await run('--max-pages', 2);
    expect([cut.changes, cut.rows.length]).toEqual([['added new'], 13]);
    const rest = await run('--max-pages', 100);
    expect([rest.summary.run, rest.changes, rest.rows.length]).toEqual([2, ['added new'], 13]);
  });

  it('raises its alert behind a 301, and a key that records share says nothing', async () => {
    const page = (name, sizes) => `<h1>${name}</h1>${sizes.map((size) => `<li>${size}</li>`).join('')}`;
    const shop = await startSite({
      '/': links('/kettle', '/shirt', '/coat', '/hat'),
      '/kettle': product({ price: 100 }),
      ...{ '/shirt': page('Shirt', ['S', 'M']), '/coat': page('Coat', ['S']), '/hat': page('Hat', ['S', 'M']) },
    });
    const falls = await startHook({ field: 'price', falls: '10%' });
    const extract = [
      { type: 'product', match: '*kettle*' },
      { type: 'selectors', each: 'li', key: 'size', fields: { size: { as: 'text' } } },
    ];
    const run = runsOf(cli, 'shop', { seeds: [shop.url], extract, sinks: [falls.sink] }, 'type');
    await run();
    Object.assign(shop.routes, { '/kettle': redirect('/new-kettle', 301), '/new-kettle': product({ price: 60 }) });
    Object.assign(shop.routes, { '/shirt': page('Shirt', ['S']), '/coat': page('Coat', ['S', 'M']) });
    expect((await run()).changes).toEqual(['added selectors', 'changed product price 100>60', 'removed selectors']);
    expect(falls.take()).toMatchObject([{ url: `${shop.url}new-kettle`, alerts: [{ from: 100, to: 60 }] }]);
    expect((await cli.rows('history', 'shop', `${shop.url}new-kettle`)).map(({ price }) => price)).toEqual([100, 60]);
  });

  it("is reached by this run's cursors only, when a valve follows them", async () => {
    let [items, epoch] = [itemsUpTo(9), 0];
    const api = await startSite({
      '*': ({ path }) => {
        const [, own = epoch, from = 0] = /cursor=(\d+)-(\d+)/.exec(path)?.map(Number) ?? [];
        const next = from + 3 < items.length ? `${epoch}-${from + 3}` : null;
        return own === epoch ? json({ items: items.slice(from, from + 3), next }) : { status: 400 };
      },
    });
    const valve = `export default ({ text }) => {
      const { items, next } = JSON.parse(text);
      return { records: items.map((fields) => ({ type: 'item', fields })), links: next ? ['?cursor=' + next] : [] };
    };`;
    const run = runsOf(cli, 'valve', { seeds: [api.url], valves: 'page.js' }, 'id', { 'page.js': valve });
    await run();
    [items, epoch] = [[{ id: 'new', price: 1 }, ...items.filter(({ id }) => id !== 'j5')], 1];
    items[8].price = 5;
    const second = await run();
    expect([second.changes, second.rows.length]).toEqual([['added new', 'changed j9 price 108>5', 'removed j5'], 9]);
    epoch = 2;
    const third = await run();
    expect([third.changes, third.rows.length]).toEqual([[], 9]);
    expect(api.hits.filter(({ status }) => status === 400)).toEqual([]);
  });
});
