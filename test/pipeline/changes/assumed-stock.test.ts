import { expect, test } from 'vitest';
import { parseJob } from '../../../lib/job/file.ts';
import { createPipeline, Document } from '../../../lib/pipeline/index.ts';

const STATES = {
  out: '<p class=price>€20</p><p>Sold out</p>',
  silent: '<p class=price>€20</p>',
  cheaper: '<p class=price>€15</p>',
  in: '<p class=price>€20</p><button>Add to cart</button>',
};

/** The alerts of each run after the first. */
async function alertsOver(when, states) {
  const sinks = { type: 'slack', url: 'https://chat.example/', when };
  const { job } = parseJob({ seeds: 'https://shop.example/', extract: 'product', sinks }, { name: 'a', folder: '.' });
  const pipeline = await createPipeline(job);
  const runs = [];
  let state;
  for (const [run, name] of states.split(' ').entries()) {
    const head = { status: name === 'gone' ? 404 : 200, type: 'text/html', headers: {} };
    const body = Buffer.from(`<h1>Kettle</h1><p>SKU: K-100</p>${STATES[name]}`);
    const page = new Document({ url: 'https://shop.example/kettle', head, body, fetchedAt: run, run });
    const { pageState, changes } = await pipeline.pass(page, state);
    state = JSON.parse(JSON.stringify(pageState));
    const alerts = changes.flatMap(({ met = {} }) => Object.values(met).flat());
    runs.push(alerts.map(({ from, to }) => `${from}>${to}`).join() || 0);
  }
  await pipeline.close();
  return runs.slice(1);
}

const BACK = 'OutOfStock>InStock';

test.each([
  ['out in', [BACK]],
  ['out silent', [0]],
  ['out silent in in', [0, BACK, 0]],
  ['out silent cheaper in', [0, 0, BACK]],
  ['out silent out in', [0, 0, BACK]],
  ['out gone gone silent in', [0, 0, 0, BACK]],
  ['silent in', [0]],
  ['silent cheaper in', [0, 0]],
  ['in silent in', [0, 0]],
])('a restock alert waits until the page states it: %s', async (states, alerts) => {
  expect(await alertsOver({ field: 'availability', becomes: 'InStock' }, states)).toEqual(alerts);
});

test('a product sells out once, though its notice comes and goes', async () => {
  const alerts = await alertsOver({ field: 'availability', becomes: 'OutOfStock' }, 'silent out silent out');
  expect(alerts).toEqual(['InStock>OutOfStock', 0, 0]);
});

test('a price is watched whatever is known of the stock', async () => {
  expect(await alertsOver({ field: 'price', falls: '10%' }, 'out cheaper')).toEqual(['20>15']);
});
