/** One seeded history of a list whose items slide between its pages from run to run, crawled through a storm. */
import { isDeepStrictEqual } from 'node:util';
import { changeRows, recordRows } from '../../lib/archive/rows.ts';
import { collect } from '../../lib/collections.ts';
import { saveJob } from '../../lib/controller/jobs/save.ts';
import { ask } from '../../lib/controller/lifecycle/requests.ts';
import { startRun } from '../../lib/controller/lifecycle/start.ts';
import { codeOf } from '../../lib/errors.ts';
import { parseJob } from '../../lib/job/file.ts';
import { openReader, rowsOf } from '../../lib/reader/run-reader.ts';
import { countFaults } from './checks.ts';
import { createCloud } from './cloud.ts';
import { ODDS, PACE } from './history.ts';
import { createBucket, createTable } from './memory.ts';
import { createStorm } from './storm.ts';
import { createProcess, createTime, seeded } from './time.ts';
import { responseOf } from './web.ts';

const [RUNS, PAGE_SIZE, TOO_LONG] = [4, 3, 48 * 3_600_000];

const JOB = {
  seeds: ['http://board.example/items'],
  scope: { sitemaps: false },
  paginate: { cursor: '$.next', into: 'after' },
  extract: { type: 'json', each: '$.items[*]', key: 'id' },
};

/** Removes some items, changes some prices and adds items anywhere. Returns the changes that a run must report. */
function edit(items, dice, nextId) {
  const changes = [];
  for (const item of items.slice(0)) {
    if (items.length > 5 && dice.chance(0.1)) changes.push(`removed ${items.splice(items.indexOf(item), 1)[0].id}`);
    else if (dice.chance(0.2)) changes.push(`changed ${item.id} to ${++item.price}`);
  }
  for (let count = items.length === 0 ? dice.between(6, 16) : dice.between(0, 4); count > 0; count--) {
    const item = { id: nextId(), price: 10 };
    items.splice(dice.between(0, items.length), 0, item);
    changes.push(`added ${item.id}`);
  }
  return changes;
}

function answer(items, url) {
  if (url.pathname !== '/items') return responseOf(404);
  const start = items.findIndex(({ id }) => id === url.searchParams.get('after')) + 1;
  const page = items.slice(start, start + PAGE_SIZE);
  const text = JSON.stringify({ items: page, next: start + PAGE_SIZE < items.length ? page.at(-1).id : null });
  return { ...responseOf(200, text, { 'content-type': 'application/json' }), type: 'application/json' };
}

export async function playMoves(seed) {
  const [dice, time, items, faults] = [seeded(seed), createTime(), [], []];
  const began = time.now();
  const fail = (fault) => void faults.push(fault.stack ?? fault);
  const odds = Object.fromEntries(Object.entries(ODDS).map(([fault, most]) => [fault, most * dice.random()]));
  const storm = createStorm(time, dice, odds, PACE.lease);
  let run;
  const table = createTable((partition, _old, item) => {
    const written = partition.endsWith('/runs') && item && JSON.parse(item.value);
    if (written && !(written.run < run?.run)) run = written;
  });
  const cloud = createCloud({
    time,
    dice,
    table,
    bucket: createBucket(),
    weather: storm,
    pace: PACE,
    capacity: 8,
    createClient: ({ clock }) => ({
      fetch: ({ url }) => clock.sleep(20).then(() => answer(items, new URL(url))),
      close: async () => undefined,
    }),
    fail,
  });
  const { sleep } = createProcess(time, dice).clock;

  /** An operator whose command fails, or is killed, types it again. */
  async function command(action) {
    const isOver = (error) => codeOf(error) === 'WRONG_STATE' || Promise.reject(error);
    while (!(await cloud.spawn('operator', (backend) => action(backend).then(() => true, isOver)))) await sleep(1000);
  }

  async function crawl(number) {
    const definition = parseJob(JOB, { name: 'board', folder: '.' });
    await command(async (backend) => {
      if (run?.run !== number || run.state !== 'FINISHED') await startRun(backend, await saveJob(backend, definition));
    });
    for (; run.state !== 'FINISHED'; await sleep(dice.between(100, 20_000))) {
      if (run.asked === 'pause') await command((backend) => ask(backend, run, 'run'));
      else if (dice.chance(0.1)) await command((backend) => ask(backend, run, 'pause'));
    }
    const reader = await openReader(cloud.observer(), run);
    return Promise.all([recordRows, changeRows].map((rows) => collect(rowsOf(reader, rows))));
  }

  async function play() {
    const firstRows = new Map();
    for (let number = 1, ids = 0; number <= RUNS; number++) {
      const edits = edit(items, dice, () => `i${++ids}`);
      const [records, changes] = await crawl(number);
      const expectSame = (what, got, wanted) =>
        isDeepStrictEqual(got.sort(), wanted.sort()) || fail(`run ${number} has the ${what} ${got}, not ${wanted}`);
      const [valueOf, identityOf] = [({ id, price }) => `${id} ${price}`, (row) => `${row.key} ${row.firstSeen}`];
      for (const row of records) if (!firstRows.has(row.id)) firstRows.set(row.id, row);
      expectSame('records', records.map(valueOf), items.map(valueOf));
      expectSame(
        'keys',
        records.map(identityOf),
        records.map(({ id }) => identityOf(firstRows.get(id))),
      );
      const told = changes.map(
        ({ change, record, fields }) => `${change} ${record.id}${fields ? ` to ${fields.price?.to}` : ''}`,
      );
      expectSame('changes', told, edits);
      countFaults(table, run).forEach(fail);
    }
  }

  let isOver = false;
  play().then(() => (isOver = true), fail);
  await time.runUntil(() => isOver || faults.length > 0 || time.now() - began > TOO_LONG);
  if (!isOver && faults.length === 0) fail(`never finished: ${JSON.stringify(run)}`);
  return { faults, tally: storm.tally, trace: String(time.now()) };
}
