import { gunzipSync } from 'node:zlib';
import { graphql, buildSchema } from 'graphql';
import jsonServer from 'json-server';
import { describe, expect, it, onTestFinished } from 'vitest';
import { KINDS } from '../support/backends.ts';
import { BRISK, useCli } from '../support/cli.ts';
import { redirect, startSite, text } from '../support/sites.ts';
import { bodyOf, json, runsOf } from './lists.ts';

const itemsUpTo = (count) => Array.from({ length: count }, (_, n) => ({ id: `p${n + 1}`, price: 100 + n }));
const KEY = 'key "5f+2a/91cZq7';

describe.each(KINDS)('a list, on %s', (kind) => {
  const cli = useCli(kind, { pace: BRISK });

  it('is read from json-server by a counter, in every run and at no cost in hops', async () => {
    const router = jsonServer.router({ items: itemsUpTo(10) });
    const server = jsonServer.create().use(router).listen(0, '127.0.0.1');
    onTestFinished(() => server.close().closeAllConnections());
    await new Promise((listening) => server.on('listening', listening));
    const seeds = [`http://127.0.0.1:${server.address().port}/items?_limit=4&_page=1`];
    const job = {
      seeds,
      scope: { maxHops: 0 },
      paginate: { count: '_page' },
      extract: { type: 'json', each: '$[*]', key: 'id' },
    };
    const run = runsOf(cli, 'rest', job, 'id');
    expect((await run()).rows).toHaveLength(10);
    const { items } = router.db.getState();
    items.push(...itemsUpTo(13).slice(10));
    expect((await run()).changes).toEqual(['added p11', 'added p12', 'added p13']);
    items.splice(0, 6);
    const third = await run();
    expect([third.changes.length, third.rows.length, third.summary.gaps, third.summary.warnings]).toEqual([
      6,
      7,
      undefined,
      [],
    ]);
  });

  it('is read from GraphQL by its cursor, and loses nothing when it breaks off', async () => {
    const schema = buildSchema(
      'type Item { id: ID, price: Int } type Page { nodes: [Item], end: String } type Query { items(after: String): Page }',
    );
    let [items, broken] = [itemsUpTo(7), undefined];
    const rootValue = {
      items({ after }) {
        if (after && after === broken) throw new Error('bad cursor');
        const from = items.findIndex(({ id }) => id === after) + 1;
        const nodes = items.slice(from, from + 3);
        return { nodes, end: nodes.at(-1)?.id };
      },
    };
    const api = await startSite({
      async '/graphql'(hit) {
        const { query, variables } = JSON.parse(await bodyOf(hit));
        return json(await graphql({ schema, rootValue, source: query, variableValues: variables }));
      },
    });
    const query = 'query ($after: String) { items(after: $after) { nodes { id price } end } }';
    const run = runsOf(
      cli,
      'graphql',
      {
        seeds: [{ url: `${api.url}graphql`, method: 'POST', json: { query, variables: { after: null } } }],
        paginate: { cursor: '$.data.items.end', into: '$.variables.after' },
        extract: { type: 'json', each: '$.data.items.nodes[*]', key: 'id' },
      },
      'id',
    );
    expect((await run()).rows).toHaveLength(7);
    const cdxj = (await cli.ok('export', 'graphql', '--format', 'cdxj')).stdout;
    expect(cdxj).toMatch(/__wb_method=post.*after=p3/i);

    [items, broken] = [items.slice(1), 'p4'];
    const second = await run();
    expect([second.changes, second.rows.length, second.summary.gaps]).toEqual([[], 7, { valve: 1 }]);
    broken = undefined;
    items[5].price = 1;
    const third = await run();
    expect([third.changes, third.rows.length]).toEqual([['changed p7 price 106>1', 'removed p1'], 6]);
    expect((await cli.ok('get', 'graphql', `${api.url}graphql`)).stdout).toContain('"p2"');
    expect((await cli.rows('history', 'graphql', 'p7')).at(-1)).toMatchObject({ run: 3, price: 1 });
  });

  it('joins each card with its page, and notices a change in either while the other answers 304', async () => {
    const jobs = { a: ['Baker', 'Acme'], b: ['Cook', 'Best'], c: ['Driver', 'Cars'] };
    const tagged = ({ headers }, body) => {
      const etag = `"${Buffer.from(body).toString('base64url')}"`;
      return headers['if-none-match'] === etag ? { status: 304 } : { body, headers: { etag } };
    };
    const card = (id) => `<li data-id=${id}><h2><a href=/job/${id}>${jobs[id][0]}</a></h2></li>`;
    const board = await startSite({
      '/': (hit) => tagged(hit, `${card('a')}${card('b')}<a class=next href=/more>Next</a>`),
      '/more': (hit) => tagged(hit, `${card('c')}<li data-id=d><h2>Unlinked</h2></li>`),
      '/job/c': redirect('/jobs/c', 301),
      '*': (hit) =>
        jobs[hit.path.at(-1)][1] ? tagged(hit, `<p class=company>${jobs[hit.path.at(-1)][1]}</p>`) : { status: 404 },
    });
    const follow = { link: 'h2 a', fields: { company: '.company' } };
    const extract = {
      type: 'selectors',
      each: 'li',
      key: 'id',
      fields: { id: { attribute: 'data-id' }, title: 'h2' },
      follow,
    };
    const run = runsOf(cli, 'cards', { seeds: [board.url], paginate: { next: 'a.next' }, extract }, 'id');
    const rowsOf = ({ rows }) => rows.map(({ title, company }) => `${title} ${company}`).sort();
    expect(rowsOf(await run())).toEqual(['Baker Acme', 'Cook Best', 'Driver Cars', 'Unlinked undefined']);
    expect(board.paths().sort()).toEqual(['/', '/job/a', '/job/b', '/job/c', '/jobs/c', '/more']);

    [jobs.a[0], jobs.c[1]] = ['Chef', 'Vans'];
    expect((await run()).changes).toEqual(['changed a title Baker>Chef', 'changed c company Cars>Vans']);
    jobs.b = ['Head cook'];
    const third = await run();
    expect([third.changes, rowsOf(third)[2]]).toEqual([['changed b title Cook>Head cook'], 'Head cook Best']);
    expect(await cli.rows('check', 'cards')).toEqual([]);
    const page = `${board.url}job/a`;
    expect((await cli.ok('get', 'cards', page)).stdout).toContain('Acme');
    expect((await cli.rows('history', 'cards', page)).map(({ title }) => title)).toEqual(['Baker', 'Chef', 'Chef']);
    expect(await cli.rows('why', 'cards', page)).toMatchObject([{ state: 'succeeded', via: board.url }]);

    // New columns are no news of the site.
    [extract.fields.heading, follow.fields.employer, jobs.c[0]] = ['h2', '.company', 'Pilot'];
    const edited = await runsOf(cli, 'cards', { seeds: [board.url], paginate: { next: 'a.next' }, extract }, 'id')();
    expect(edited.rows.find(({ id }) => id === 'a')).toMatchObject({ heading: 'Chef', employer: 'Acme' });
    expect(edited.changes).toEqual(['changed c title Driver>Pilot']);
  });

  it('ends where a site repeats its last page, or starts again', async () => {
    const page = (of) => (hit) => `<li>Row ${of(Number(/\d+$/.exec(hit.path)?.[0] ?? 1))}</li>`;
    const sites = [
      await startSite({ '*': page((n) => Math.min(n, 3)) }),
      await startSite({ '*': page((n) => (n > 2 ? 1 : n)) }),
    ];
    const extract = { type: 'selectors', each: 'li', fields: { name: { as: 'text' } } };
    const { rows } = await runsOf(
      cli,
      'repeats',
      { seeds: sites.map(({ url }) => url), paginate: { count: 'page' }, extract },
      'name',
    )();
    expect([rows.length, ...sites.map((site) => site.paths().length)]).toEqual([5, 4, 3]);
  });
});

describe('a POST', () => {
  const cli = useCli('local');

  it('obeys robots.txt, is tried again, and keeps its secret out of all that is stored', async () => {
    process.env.LIST_KEY = KEY;
    onTestFinished(() => void delete process.env.LIST_KEY);
    const bodies = [];
    const api = await startSite({
      '/robots.txt': text('User-agent: *\nDisallow: /no'),
      async '*'(hit) {
        const body = await bodyOf(hit);
        bodies.push(`${hit.response.req.method} ${hit.path} ${body}`);
        return hit.path === '/find' && hit.nth === 1 ? { status: 503 } : json({ echo: body });
      },
    });
    const valve =
      "export default ({ url }, { key }) => ({ links: url.endsWith('find') ? [{ url: 'more', json: { key } }, 'get?key=' + encodeURIComponent(key)] : [] })";
    const seeds = [
      { url: `${api.url}find`, form: { key: '${LIST_KEY}' } },
      { url: `${api.url}no`, body: 'x' },
    ];
    await runsOf(cli, 'post', { seeds, valves: { module: 'v.js', options: { key: '${LIST_KEY}' } } }, 'id', {
      'v.js': valve,
    })();
    const sent = encodeURIComponent(KEY);
    expect(bodies).toEqual([
      `POST /find key=${sent}`,
      `POST /find key=${sent}`,
      `POST /more ${JSON.stringify({ key: KEY })}`,
      `GET /get?key=${sent} `,
    ]);
    const warc = gunzipSync((await cli.ok('export', 'post', '--format', 'warc')).bytes).toString();
    expect(warc).toContain('POST /more');
    expect(
      warc + (await cli.ok('log', 'post')).stdout + (await cli.ok('export', 'post', '--format', 'links')).stdout,
    ).not.toContain('91cZq7');
  });
});
