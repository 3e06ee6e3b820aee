import { DynamoDBClient, ScanCommand } from '@aws-sdk/client-dynamodb';
import dynalite from 'dynalite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { commitsOf } from '../../lib/archive/commits.ts';
import { blobNames } from '../../lib/backends/layout.ts';
import { collect } from '../../lib/collections.ts';
import { deliverMeanwhile, deliverRemaining } from '../../lib/controller/tasks/deliver.ts';
import { deliverRound } from '../../lib/delivery/delivery.ts';
import { wakeController } from '../../lib/run/run.ts';
import { repriced, storedRun } from '../archive/stored-run.ts';
import { until } from '../support/sites.ts';
import { createUserTable } from '../support/tables.ts';
import { receiver } from './receiver.ts';
import { summaryOf } from '../../lib/report/status/summary.ts';
import { scratch } from '../support/cli.ts';
import { discardQueues } from '../../lib/delivery/outbox.ts';
import { sinkId } from '../../lib/seeds/former-sinks.ts';

const webhook = ({ url }) => ({ type: 'webhook', url, timeout: '5m' });
const warningsOf = async (context) =>
  context().then(async ({ backend, run }) => (await summaryOf(backend, run)).warnings);
const onRequest = async (context) =>
  deliverRound({ ...(await context()), backsOff: false, isOver: () => false, shouldAbandon: () => false });
const keysOf = (hook) => hook.changes().map(({ key }) => key);

test('a sink that hangs gives way to the controller, holds up no other, and then backs off', async () => {
  const [silent, up] = [await receiver(0), await receiver()];
  const { backend, commit, context } = await storedRun([webhook(silent), webhook(up)]);
  await commit(repriced('a', 2));
  const tick = await context();
  const ticking = deliverMeanwhile(tick);
  await until(() => keysOf(up).length === 1 && silent.requests.length === 1);
  await wakeController(backend, tick.run);
  expect(await ticking).toBeGreaterThan(0);
  expect(await warningsOf(context)).toEqual([expect.stringMatching(/is behind.*too slow/)]);

  await commit(repriced('b', 2));
  await deliverMeanwhile(await context());
  expect(silent.requests).toHaveLength(1);
  expect(await deliverRemaining(await context())).toBe(true);
  expect([keysOf(silent), keysOf(up)]).toEqual(Array(2).fill(['a', 'b']));
  expect(await warningsOf(context)).toEqual([]);
});

test('a sink that fails part of the way goes on from there', async () => {
  const hook = await receiver(200, 401);
  const { commit, context } = await storedRun([webhook(hook)]);
  const names = Array.from({ length: 600 }, (_, index) => `p${index}`);
  await commit(...names.map((name) => repriced(name, 2)));
  await deliverRemaining(await context());
  expect(keysOf(hook)).toEqual(names.slice(0, 250));
  await deliverRemaining(await context());
  expect(keysOf(hook)).toEqual(names);
});

test('a page that a sink always refuses holds up no other, and is kept until it is taken', async () => {
  const hook = await receiver();
  hook.judge = (body) => (body.includes('"p7"') ? 400 : undefined);
  const { commit, context } = await storedRun([webhook(hook)]);
  const names = Array.from({ length: 40 }, (_, index) => `p${index}`);
  await commit(...names.map((name) => repriced(name, 2)));
  await commit(repriced('later', 2));
  expect(await deliverMeanwhile(await context())).toBeUndefined();
  expect(keysOf(hook)).toEqual([...names.filter((name) => name !== 'p7'), 'later']);
  const asked = hook.requests.length;
  await deliverRemaining(await context());
  expect(hook.requests).toHaveLength(asked);
  expect(await warningsOf(context)).toEqual([expect.stringMatching(/set aside\. One is https:.*answered 400/)]);
  const ended = await context();
  await deliverMeanwhile({ ...ended, run: { ...ended.run, run: 2 } });
  expect(hook.requests.slice(asked).map(({ status }) => status)).toEqual([400]);

  hook.judge = () => undefined;
  await onRequest(context);
  expect(keysOf(hook).slice(39)).toEqual(['later', 'p7']);
  expect(await warningsOf(context)).toEqual([]);
});

test('a commit that cannot be read is a warning, and lets the run finish', async () => {
  const { backend, commit, context } = await storedRun([webhook(await receiver())]);
  await commit(repriced('a', 2));
  const { run } = await context();
  const [{ segment }] = await collect(commitsOf(backend, run));
  await backend.blobs.delete([blobNames.index(run.job, segment)]);
  expect(await deliverRemaining(await context())).toBe(true);
  expect(await warningsOf(context)).toEqual([expect.stringContaining(`${segment}.jsonl.gz is damaged`)]);
});

test('a webhook that takes only small bodies gets everything, even in rounds of one request', async () => {
  const hook = await receiver();
  hook.judge = (body) => (body.length > 1000 ? 413 : undefined);
  const { commit, context } = await storedRun([webhook(hook)]);
  const names = Array.from({ length: 30 }, (_, index) => `p${index}`);
  await commit(...names.map((name) => repriced(name, 2)));
  for (let round = 0; round < 20; round++) await deliverRemaining(await context(() => hook.requests.length > round));
  expect(keysOf(hook)).toEqual(names);
});

test('a webhook whose URL is mended gets what it missed, and its neighbour nothing twice', async () => {
  const [wrong, right, neighbour] = [await receiver(404), await receiver(), await receiver()];
  const { commit, context, define } = await storedRun([webhook(wrong), webhook(neighbour)]);
  await commit(repriced('a', 2));
  await deliverRemaining(await context());
  await define([webhook(neighbour), webhook(right)]);
  await commit(repriced('b', 2));
  await deliverRemaining(await context());
  expect([keysOf(right), keysOf(neighbour)]).toEqual(Array(2).fill(['a', 'b']));
  expect(await warningsOf(context)).toEqual([]);
});

test('a sink that leaves the job keeps its queue until it is back, or the queue is discarded', async () => {
  const [away, gone, neighbour] = [await receiver(401), await receiver(401), await receiver()];
  const { backend, commit, context, define } = await storedRun([away, gone, neighbour].map(webhook));
  await commit(repriced('a', 2));
  await deliverRemaining(await context());
  await commit(repriced('b', 2));
  await define([webhook(neighbour)]);
  await deliverRemaining(await context());
  expect(await warningsOf(context)).toEqual(Array(2).fill(expect.stringContaining('has left the job')));
  await define([neighbour, away].map(webhook));
  await deliverRemaining(await context());
  expect([away, gone, neighbour].map(keysOf)).toEqual([['a', 'b'], [], ['a', 'b']]);
  const { run, settings } = await context();
  expect(await discardQueues(backend.store, run.job, settings.job.sinks.map(sinkId), settings.formerSinks)).toBe(1);
  await deliverRemaining(await context());
  expect(await warningsOf(context)).toEqual([]);
});

test('sinks that are edited together, twice over, each keep their own queue', async () => {
  const [first, second] = [await receiver(200, 401), await receiver(401, 401)];
  const { commit, context, define } = await storedRun([first, second].map(webhook));
  for (const name of ['a', 'b']) {
    await commit(repriced(name, 2));
    await deliverRemaining(await context());
  }
  for (const timeout of ['1m', '2m']) await define([second, first].map((hook) => ({ ...webhook(hook), timeout })));
  await deliverRemaining(await context());
  expect([first, second].map(keysOf)).toEqual(Array(2).fill(['a', 'b']));
});

test('a digest that waits goes to the service that takes the place of its own', async () => {
  const [slack, ntfy] = [await receiver(401), await receiver()];
  const { commit, context, define } = await storedRun([{ type: 'slack', url: slack.url }], 2);
  await commit(repriced('kettle', 2));
  await deliverRemaining(await context());
  await define([{ type: 'ntfy', url: ntfy.url }]);
  await deliverRemaining(await context());
  expect(ntfy.requests.map(({ body }) => body)).toEqual([expect.stringContaining('kettle')]);
});

test('a slow webhook goes on from the post at which its time ran out', async () => {
  const hook = await receiver();
  const { commit, context } = await storedRun([webhook(hook)]);
  const variants = Array.from({ length: 400 }, (_, index) => ({
    key: `v${index}`,
    change: 'added',
    url: 'u'.repeat(900),
  }));
  await commit(repriced('a', 2, { changes: variants }));
  for (let round = 0; round < 5; round++) await deliverRemaining(await context(() => hook.requests.length > round));
  expect([hook.requests.length, keysOf(hook)]).toEqual([5, variants.map(({ key }) => key)]);
  expect(await warningsOf(context)).toEqual([]);
});

test('a webhook gets no request during its Retry-After, whoever asks', async () => {
  const [brief, long] = [await receiver([429, '1']), await receiver([503, '3600'])];
  const { commit, context } = await storedRun([webhook(brief), webhook(long)]);
  await commit(repriced('a', 2));
  expect(await deliverMeanwhile(await context())).toBeLessThanOrEqual(1000);
  await deliverRemaining(await context());
  await onRequest(context);
  expect(brief.requests[1].at - brief.requests[0].at).toBeGreaterThanOrEqual(1000);
  expect([keysOf(brief), long.requests.length]).toEqual([['a'], 1]);
  expect(await warningsOf(context)).toEqual([expect.stringContaining('asked for a wait of 1h')]);
});

test('a webhook that answers 410 is left alone until someone asks, and then gets all that it missed', async () => {
  const hook = await receiver(410);
  const { commit, context } = await storedRun([webhook(hook)]);
  for (const name of ['a', 'b']) {
    await commit(repriced(name, 2));
    await deliverRemaining(await context());
  }
  expect([hook.requests.length, await warningsOf(context)]).toEqual([1, [expect.stringContaining('answered 410')]]);
  await onRequest(context);
  await commit(repriced('c', 2));
  await deliverRemaining(await context());
  expect([keysOf(hook), await warningsOf(context)]).toEqual([['a', 'b', 'c'], []]);
});

test('a module that is down keeps its order, and one that throws on some pages gets the others', async () => {
  const hook = await receiver();
  const source = `export default async ({ id, changes }, { url }) => {
    if (!(await fetch(url, { method: 'POST', body: JSON.stringify({ id, changes }) })).ok) throw new Error('no');
  }`;
  const module = scratch({ 'sink.js': source })('sink.js');
  const { commit, context } = await storedRun([{ type: 'module', module, options: { url: hook.url } }]);
  const names = Array.from({ length: 20 }, (_, index) => `p${index}`);
  await commit(...names.map((name) => repriced(name, 2)));
  hook.status = 500;
  await deliverRemaining(await context());
  hook.status = 200;
  await deliverRemaining(await context());
  expect([keysOf(hook), hook.requests.at(-1).body]).toEqual([names, hook.requests[0].body]);

  hook.judge = (body) => (body.includes('"bad') ? 500 : undefined);
  for (const lot of [['a', 'bad1', 'b', 'bad2'], ['bad3'], ['c']])
    await commit(...lot.map((name) => repriced(name, 2)));
  await deliverRemaining(await context());
  expect(keysOf(hook).slice(20)).toEqual(['a', 'b', 'c']);
  expect(await warningsOf(context)).toEqual([expect.stringMatching(/set aside\. One is .*bad/)]);
  hook.judge = () => undefined;
  await onRequest(context);
  expect(keysOf(hook).slice(23)).toEqual(['bad1', 'bad2', 'bad3']);
});

test('a DynamoDB table that is made late still ends up with just the current records', async () => {
  const server = dynalite({ createTableMs: 0 });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${server.address().port}`);
  const client = new DynamoDBClient();
  onTestFinished(() => {
    client.destroy();
    server.close();
    vi.unstubAllEnvs();
  });
  const { commit, context } = await storedRun([{ type: 'dynamodb', table: 'prices' }]);
  await commit(repriced('a', 2), repriced('b', 3));
  await commit(
    repriced('a', 4),
    repriced('b', 3, { pageState: undefined, changes: [{ key: 'b', change: 'removed' }] }),
  );
  await deliverRemaining(await context());
  expect(await warningsOf(context)).toEqual([expect.stringContaining('must exist')]);

  await createUserTable(client, 'prices');
  await until(async () => (await deliverRemaining(await context())) && (await warningsOf(context)).length === 0);
  const { Items } = await client.send(new ScanCommand({ TableName: 'prices' }));
  expect(Items).toMatchObject([{ key: { S: 'a' }, price: { N: '4' } }]);

  // A new filter drops a record whose values are the same, which is no change.
  const { records: filtered } = repriced('a', 4).pageState;
  await commit(repriced('a', 4, { pageState: { records: [], filtered }, changes: undefined }));
  await deliverRemaining(await context());
  expect((await client.send(new ScanCommand({ TableName: 'prices' }))).Items).toEqual([]);
});
