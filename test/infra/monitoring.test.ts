import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, expect, test } from 'vitest';
import { runJob } from '../../lib/operations/crawl.ts';
import { runOf } from '../../lib/controller/jobs/jobs.ts';
import { ask } from '../../lib/controller/lifecycle/requests.ts';
import { parseJob } from '../../lib/job/file.ts';
import { errorAnswer, jsonAnswer } from '../../scripts/emulators/gateway.ts';
import { useBackend } from '../support/backends.ts';
import { links, redirect, startSite, until } from '../support/sites.ts';

const jobs = mkdtempSync(join(tmpdir(), 'gossamer-jobs-'));
writeFileSync(join(jobs, 'held.yaml'), 'seeds: [http://127.0.0.1:1/]\nschedule: every 6 hours\npauseAtStart: true');
afterAll(() => rmSync(jobs, { recursive: true }));

// A run stalls after six ticks' time.
const it = useBackend('aws', { jobs, pace: { lease: 12_000, poll: 250, commit: 1000, tick: 500 } });
afterEach(() => void (it.stack.intercept = undefined));

const all = (type) => it.stack.deployment.ofType(type);
const widgets = () => JSON.parse(all('AWS::CloudWatch::Dashboard')[0].properties.DashboardBody).widgets;
const linesOf = (name, job = '') =>
  it.stack.logs
    .filter((log) => (!name || log.function === name) && log.line.startsWith('{"_aws"'))
    .map(({ line }) => JSON.parse(line))
    .filter((line) => line.job.startsWith(job));
const total = (lines, metric) => lines.reduce((sum, line) => sum + (line[metric] ?? 0), 0);
const start = (name, seed, more) => {
  const job = { seeds: [seed], scope: { allowPrivate: true }, politeness: { delay: 0, retries: 0 }, ...more };
  return runJob(it.backend, parseJob(job, { name, folder: '.' }), { detach: true });
};
const ended = (job) => until(() => linesOf('controller', job).find(({ state }) => state.startsWith('FINISHED')));

test('a crawl reports what its server saw, and names the host that failed', async () => {
  const site = await startSite({
    '/': links('/moved', '/missing', '/broken', '/cut'),
    '/moved': redirect('/'),
    '/broken': { status: 500 },
    '/cut': ({ response }) => void response.destroy(),
  });
  await start('mixed', site.url);
  expect(await ended('mixed')).toMatchObject({ state: 'FINISHED', Queued: 0 });
  const lines = linesOf('fetcher', 'mixed');
  const metrics = ['Status2xx', 'Status3xx', 'Status4xx', 'Status5xx', 'NoAnswer', 'Errors', 'Requests'];
  // The site has no robots.txt and no sitemap either.
  expect(metrics.map((metric) => total(lines, metric))).toEqual([1, 1, 3, 1, 1, 2, 7]);
  const failing = lines.flatMap((line) => line.failing ?? []);
  expect([total(failing, 'errors'), failing[0].host]).toEqual([2, expect.stringContaining('127.0.0.1')]);
  expect(total(linesOf(undefined, 'mixed'), 'FailedRuns')).toBe(0);
});

test('a run that fetches nothing has failed', async () => {
  const site = await startSite({ '/robots.txt': { status: 404 }, '/': ({ response }) => void response.destroy() });
  await start('fruitless', site.url);
  expect(await ended('fruitless')).toMatchObject({ FailedRuns: 1, reason: expect.any(String) });
});

test('a firing is missed if the run before is unfinished, and not if it is only delivered twice', async () => {
  const [first, second] = [new Date(Date.now() - 60_000), new Date()];
  for (const time of [first, first, second, second]) await it.stack.fireSchedule('held', time);
  await until(() => linesOf('trigger').length > 0 && linesOf('controller', 'held').length > 0);
  expect(linesOf('trigger')).toMatchObject([{ MissedFirings: 1, job: 'held' }]);
});

test('a run whose tickets vanish is stalled, while one that is paused or waits for a date is not', async () => {
  const site = await startSite({ '/': 'Hello' });
  const slow = await startSite({ '/': { status: 429, headers: { 'retry-after': '3000' } } });
  const waiting = await start('waiting', slow.url, { politeness: { delay: 0 } });
  await until(async () => slow.paths().length > 0 && (await runOf(it.backend, 'waiting')).sessions.length === 0);

  // On a busy machine a cold start can outlast six of these short ticks, so only what follows is judged.
  await until(() => linesOf('controller', 'held').at(-1).state === 'PAUSED');
  const settled = Object.fromEntries(['waiting', 'held'].map((job) => [job, linesOf('controller', job).length]));
  it.stack.intercept = (call, proceed) => (call.operation === 'SendMessageBatch' ? jsonAnswer({}) : proceed());
  await start('stuck', site.url);
  await until(() => total(linesOf('controller', 'stuck'), 'StalledRuns') > 0);
  for (const run of [waiting, await runOf(it.backend, 'held')]) {
    const before = linesOf('controller', run.name).length;
    await until(() => it.backend.workflow.wake(run).then(() => linesOf('controller', run.name).length > before + 1));
    const lines = linesOf('controller', run.name).slice(settled[run.name]);
    expect([total(lines, 'StalledRuns'), total(lines, 'FailedRuns')]).toEqual([0, 0]);
  }
  it.stack.intercept = undefined;
  expect(await ended('stuck')).not.toHaveProperty('StalledRuns');
  await ask(it.backend, waiting, 'stop');
});

test('a run whose ticket became a dead letter finishes by itself', async () => {
  const site = await startSite({ '/': 'Hello' });
  await until(it.stack.isIdle);
  const receipts = new Map();
  it.stack.intercept = (call, proceed) => {
    if (call.operation !== 'ChangeMessageVisibilityBatch') return proceed();
    const [first = call.input.Entries[0].Id] = receipts.keys();
    if (!call.input.Entries.some(({ Id }) => Id === first)) return proceed();
    receipts.set(first, (receipts.get(first) ?? 0) + 1);
    return errorAnswer('sqs', 'InvalidParameterValue', 'No.');
  };
  await start('healed', site.url);
  expect(await ended('healed')).toMatchObject({ state: 'FINISHED', succeeded: 1 });
  await until(() => [...receipts.values()][0] >= 5);
  expect([...receipts.values()]).toEqual([5]);
});

test('the dashboard asks its questions in order', () => {
  const headings = widgets().flatMap(({ properties }) => properties.markdown?.slice(3) ?? []);
  expect(headings).toEqual([
    'Is it running?',
    'How fast?',
    'How much is left?',
    'What is failing?',
    'What has it cost?',
  ]);
});

/** From each service's own list of its metrics: the dimension, the resources that it names, and the metrics. */
const DOCUMENTED = {
  'AWS/Lambda': ['FunctionName', 'AWS::Lambda::Function', ['ConcurrentExecutions', 'Errors', 'Throttles']],
  'AWS/SQS': ['QueueName', 'AWS::SQS::Queue', ['ApproximateAgeOfOldestMessage', 'ApproximateNumberOfMessagesVisible']],
  'AWS/DynamoDB': ['TableName', 'AWS::DynamoDB::Table', ['ReadThrottleEvents', 'WriteThrottleEvents']],
  'AWS/States': ['StateMachineArn', 'AWS::StepFunctions::StateMachine', ['ExecutionsFailed']],
  'AWS/Scheduler': ['ScheduleGroup', 'AWS::Scheduler::ScheduleGroup', ['InvocationDroppedCount']],
};

test('every metric on the dashboard or in an alarm was emitted above or is documented, and none is emitted in vain', () => {
  const drawn = widgets()
    .flatMap(({ properties }) => properties.metrics ?? [])
    .map((row) => row.filter((cell) => typeof cell === 'string'))
    .filter((row) => row.length > 0);
  const alarmed = all('AWS::CloudWatch::Alarm')
    .flatMap(({ properties }) => properties.Metrics?.flatMap((query) => query.MetricStat?.Metric ?? []) ?? [properties])
    .map((metric) => [metric.Namespace, metric.MetricName, ...metric.Dimensions.flatMap(Object.values)]);
  const emitted = linesOf().flatMap((line) =>
    line._aws.CloudWatchMetrics.flatMap(({ Namespace, Dimensions: [names], Metrics }) =>
      Metrics.filter(({ Name }) => typeof line[Name] === 'number').map(({ Name }) =>
        [Namespace, Name, ...names.flatMap((name) => [name, line[name]])].join(' '),
      ),
    ),
  );
  const documented = Object.entries(DOCUMENTED).flatMap(([namespace, [dimension, type, names]]) =>
    all(type).flatMap(({ name, arn }) =>
      names.map((metric) => `${namespace} ${metric} ${dimension} ${dimension.endsWith('Arn') ? arn : name}`),
    ),
  );
  const used = new Set([...drawn, ...alarmed].map((row) => row.join(' ')));
  expect(new Set([...used].filter((metric) => !documented.includes(metric)))).toEqual(new Set(emitted));
});

test('every alarm goes to the topic, and takes silence for health', () => {
  const alarm = { AlarmActions: [all('AWS::SNS::Topic')[0].ref], TreatMissingData: 'notBreaching' };
  expect(all('AWS::CloudWatch::Alarm').map(({ properties }) => properties)).toMatchObject(Array(5).fill(alarm));
});

const LANGUAGE = /^(filter|fields|stats|sort|limit|unnest|into|as|by|desc|@\w+|\d+)$/;

test('the log queries name only fields that their function logged', () => {
  const queries = widgets().flatMap(({ properties }) => properties.query ?? []);
  expect(queries).toHaveLength(4);
  for (const query of queries) {
    const [, group, text] = /^SOURCE '(.+?)' \| ([^]*)/.exec(query);
    const { Handler } = all('AWS::Lambda::Function').find(
      ({ properties }) => properties.LoggingConfig?.LogGroup === group,
    ).properties;
    const named = [...text.matchAll(/(?:as|into) (\w+)/g)].map(([, name]) => name);
    const fields = text
      .replace(/\w+\(/g, ' ')
      .match(/[@\w.]+/g)
      .filter((word) => !LANGUAGE.test(word) && !named.includes(word))
      .map((word) => word.replace(/^line\./, '').replace(/^failure\./, 'failing.0.'));
    const isLogged = (field) =>
      linesOf(Handler.split('.')[0]).some(
        (line) => field.split('.').reduce((at, key) => at?.[key], line) !== undefined,
      );
    expect(
      fields.filter((field) => !isLogged(field)),
      query,
    ).toEqual([]);
    expect(fields).not.toEqual([]);
  }
});
