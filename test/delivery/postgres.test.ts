import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { BatchRefused } from '../../lib/delivery/sinks/errors.ts';
import { connectPostgres } from '../../lib/delivery/sinks/postgres.ts';
import { KINDS } from '../support/backends.ts';
import { BRISK, scratch, useCli } from '../support/cli.ts';
import { describeWithPostgres, PASSWORD } from '../support/postgres.ts';
import { startSite, text } from '../support/sites.ts';

const LONG = '12345678901234567891';

describeWithPostgres('the postgres sink', (database) => {
  function sinkTo(table, url = database.url) {
    const sink = connectPostgres({ url, table, timeout: 30_000 });
    onTestFinished(sink.close);
    return (records, more) => sink.deliver({ records, changes: [], ...more });
  }
  const select = (columns, table) => database.query(`SELECT ${columns} FROM ${table} ORDER BY key`);
  const typesOf = async (table) =>
    Object.fromEntries(
      (await database.query('SELECT * FROM information_schema.columns WHERE table_name = $1', [table])).map(
        (column) => [column.column_name, column.data_type],
      ),
    );

  it('adds typed columns, and widens them without losing a value', async () => {
    const send = sinkTo('widening');
    await send([
      { key: 'a', id: 9007199254740991, size: 0.1, code: 7, flag: true, tags: 1, name: 'x', more: { a: [1] } },
    ]);
    expect(await typesOf('widening')).toMatchObject({
      id: 'numeric',
      flag: 'boolean',
      name: 'text',
      more: 'jsonb',
      firstSeen: 'timestamp with time zone',
    });
    await send([{ key: 'b', id: LONG, size: 'XL', code: '007', flag: 2, tags: ['p'], name: ['y'], more: 'z' }]);
    expect(await select('id, size, code, flag, tags, name, more', 'widening')).toEqual([
      { id: '9007199254740991', size: '0.1', code: '7', flag: 'true', tags: 1, name: 'x', more: { a: [1] } },
      { id: LONG, size: 'XL', code: '007', flag: '2', tags: ['p'], name: '["y"]', more: 'z' },
    ]);
  });

  it('keeps crawled names and text as text', async () => {
    const [attack, long] = [`a" text); DROP TABLE odd; --'\\ $1`, 'é'.repeat(40)];
    const fields = { [attack]: attack, [`${long}1`]: 'one', [`${long}2`]: 'two', '': 'empty', xmin: 'x', 'n\0': 'nul' };
    const row = { key: "k'\0", ...fields, Name: 'a\0b\ud800😀', name: { 'c\0': ['\0'] }, ['__proto__']: 'p' };
    const send = sinkTo('odd');
    await send([row]);
    await send([row]);
    const rows = await select('row_to_json(odd) AS stored', 'odd');
    expect(rows).toMatchObject([{ stored: { [attack]: attack, Name: 'a�b�😀', name: { 'c�': ['�'] } } }]);
    expect(Object.values(rows[0].stored)).toEqual(expect.arrayContaining([...Object.values(fields), 'p']));
    await send([], { retired: [row.key] });
    expect(await select('key', 'odd')).toEqual([]);
  });

  it('puts the fields past its limit on columns into one', async () => {
    const fields = Array.from({ length: 2000 }, (_, at) => [`f${at}`, `${at}`.repeat(20)]);
    await sinkTo('wide')([{ key: 'a', ...Object.fromEntries(fields) }]);
    const [{ otherFields, ...columns }] = await select('*', 'wide');
    expect({ ...columns, ...otherFields }).toMatchObject(Object.fromEntries(fields));
  });

  it("empties a field that is gone, and leaves alone the owner's columns and rows", async () => {
    await database.query(`CREATE SCHEMA shop; CREATE TABLE shop.own (key text PRIMARY KEY, price integer CHECK (price > 0),
      sale integer, note text DEFAULT 'new'); INSERT INTO shop.own (key) VALUES ('mine')`);
    const send = sinkTo('shop.own');
    await send([{ key: 'a', price: 20, sale: 15, colour: 'red' }]);
    await database.query("UPDATE shop.own SET note = 'seen' WHERE key = 'a'");
    await send([{ key: 'a', price: 19.9 }], { changes: [{ key: 'a', fields: { sale: { from: 15, to: null } } }] });
    await expect(send([{ key: 'b', price: -1 }], { retired: ['a'] })).rejects.toThrow(BatchRefused);
    await send([{ key: 'c', price: 1 }]);
    expect(await select('key, price, sale, colour, note', 'shop.own')).toEqual([
      { key: 'a', price: '19.9', sale: null, colour: null, note: 'seen' },
      { key: 'c', price: '1', sale: null, colour: null, note: 'new' },
      { key: 'mine', price: null, sale: null, colour: null, note: 'new' },
    ]);
  });

  it('lets several jobs make one table at once', async () => {
    await Promise.all(['a', 'b', 'c'].map((key) => sinkTo('common')([{ key, [key]: 1, both: 1 }])));
    expect(await select('key', 'common')).toHaveLength(3);
  });

  it('says what is wrong with a table or a login, and never the password', async () => {
    await database.query('CREATE TABLE keyless (id integer); CREATE TABLE loose (key text)');
    await expect(sinkTo('keyless')([{ key: 'a' }])).rejects.toThrow('has no column "key"');
    await expect(sinkTo('loose')([{ key: 'a' }])).rejects.toThrow('must be its primary key');
    const error = await sinkTo('t', database.url.replace(PASSWORD, 'wrong-word'))([]).catch(String);
    expect(error).toMatch(/Could not connect.*password authentication failed/);
    expect(error).not.toContain('wrong-word');
  });

  beforeAll(() => {
    vi.stubEnv('DATABASE_URL', database.url);
    return () => vi.unstubAllEnvs();
  });

  describe.each(KINDS)('on %s', (kind) => {
    const cli = useCli(kind, { pace: BRISK, context: { secrets: 'DATABASE_URL=DATABASE_URL' } });

    it('keeps a table in step over three runs, and catches up after the server was down', async () => {
      const site = await startSite({});
      const table = `jobs_${kind}`;
      const sinks = { type: 'postgres', url: '${DATABASE_URL}', table };
      const job = scratch({ 'job.json': { seeds: site.url, extract: { type: 'json', key: 'id' }, sinks } })('job.json');
      function crawl(items) {
        site.routes['/'] = text(`[${items}]`, 'application/json');
        return cli.crawl('board', job);
      }

      expect((await crawl(`{"id": 1, "pay": 50}, {"id": ${LONG}, "pay": 60}`)).warnings).toEqual([]);
      expect(await select('id, pay', table)).toEqual([
        { id: '1', pay: '50' },
        { id: LONG, pay: '60' },
      ]);

      await database.stop();
      const { warnings } = await crawl(`{"id": ${LONG}, "pay": "DOE"}, {"id": 3, "pay": 70}`).finally(database.start);
      expect(warnings).toEqual([expect.stringContaining(`The sink "postgres ${table}" is behind`)]);
      expect(warnings[0]).not.toContain(PASSWORD);

      expect((await crawl(`{"id": ${LONG}, "pay": "DOE"}, {"id": 3, "remote": true}`)).warnings).toEqual([]);
      expect(await select('id, pay, remote, "firstSeen" < "lastSeen" AS old', table)).toEqual([
        { id: LONG, pay: 'DOE', remote: null, old: true },
        { id: '3', pay: null, remote: true, old: true },
      ]);
    });
  });
});
