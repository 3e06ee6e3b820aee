/** One seeded history: two jobs crawl the same hosts through a storm, while an operator meddles. */
import { createHash } from 'node:crypto';
import { withStoredNames } from '../../lib/backends/stored-names.ts';
import { writeCheckpoint } from '../../lib/checkpoint/write.ts';
import { collect } from '../../lib/collections.ts';
import { saveJob } from '../../lib/controller/jobs/save.ts';
import { ask, setWorkers } from '../../lib/controller/lifecycle/requests.ts';
import { startRun } from '../../lib/controller/lifecycle/start.ts';
import { GossamerError } from '../../lib/errors.ts';
import { parseJob } from '../../lib/job/file.ts';
import { countFaults, exportFaults } from './checks.ts';
import { createCloud } from './cloud.ts';
import { createBucket, createTable } from './memory.ts';
import { createStorm } from './storm.ts';
import { createProcess, createTime, seeded } from './time.ts';
import { expectedDispositions, generateWeb, serveWeb } from './web.ts';
import { blobNames } from '../../lib/backends/layout.ts';
import { createVandal } from './damage.ts';

export const PACE = { lease: 45_000, poll: 2000, commit: 60_000, tick: 300_000 };
const STORM_LASTS = 900_000;
const TOO_LONG = 12 * 3_600_000;
export const ODDS = {
  kill: 0.02,
  cutOff: 0.002,
  freeze: 0.0005,
  throttle: 0.002,
  partialBatch: 0.02,
  lostReply: 0.005,
  failsAgainstItself: 0.02,
  staleRead: 0.1,
  droppedTicket: 0.2,
  delayedTicket: 0.2,
  doubledTicket: 0.3,
};

function generateJob(name, web, dice) {
  return {
    name,
    seeds: [web.hosts[0], dice.pick(web.hosts)].map((host) => `http://${host.name}/0`),
    scope: { mode: 'any', maxHops: 1000 },
    workers: dice.pick([1, 2, 4, 256]),
    limits: dice.chance(0.3) ? { pages: dice.between(1, 25) } : {},
    politeness: {
      delay: dice.pick([0, 200, 1500, undefined]),
      groupBy: dice.pick(['host', 'host', 'domain']),
      pagesPerTurn: dice.pick([2, 100]),
    },
  };
}

const withOldFirstRuns = (store) => ({
  ...store,
  write: (writes) =>
    store.write(
      writes.map((write) =>
        write.partition.endsWith('/runs') && write.value?.run === 1
          ? { ...write, value: { ...write.value, format: undefined } }
          : write,
      ),
    ),
});

/** Returns the guarantees that were broken, and with what the history went through. */
export async function playHistory(seed) {
  const [dice, time] = [seeded(seed), createTime()];
  const began = time.now();
  const faults = [];
  const fail = (fault) => void faults.push(`at ${time.now() - began} ms: ${fault.stack ?? fault}`);
  const trace = createHash('sha1');
  const isCalm = seed % 10 === 0;
  const odds = isCalm
    ? {}
    : Object.fromEntries(
        Object.entries(ODDS).map(([fault, most]) => [fault, dice.chance(0.7) ? most * dice.random() : 0]),
      );
  const storm = createStorm(time, dice, odds, PACE.lease);
  const note = (event) => (storm.tally[event] = (storm.tally[event] ?? 0) + 1);

  const runs = new Map();
  const isSilent = (run) => run.state === 'PAUSED' || run.state === 'FINISHED';
  const web = generateWeb(dice);
  const judge = (job, url) => {
    trace.update(`${time.now()} ${job} ${url}`);
    if (isSilent(runs.get(job))) fail(`${job} asked for ${url} while ${runs.get(job).state}`);
  };
  const server = serveWeb(web, { time, dice, fail, judge });
  // Damage has dice of its own, so that it changes no history that is without it.
  const [bucket, spite] = [createBucket(), seeded(seed + 1e9)];
  const vandal = createVandal(bucket, spite, note);
  const vandalised = new Set(seed % 4 === 1 ? ['a', 'b'] : []);
  const table = createTable((partition, _old, item) => {
    const { fenced, pending } = /\/(sessions|shifts)$/.test(partition) && item ? JSON.parse(item.value) : {};
    if (fenced && pending && vandalised.has(partition[0]) && spite.chance(0.3)) {
      note('damagedPlan');
      vandal.harm(blobNames.index(partition.split('/')[0], pending.trailer.segment));
    }
    if (partition.includes('/states/')) note('stateBatch');
    if (partition.includes('/slips/')) note('formerPartition');
    if (!partition.endsWith('/runs') || !item) return;
    const run = JSON.parse(item.value);
    if (run.run < runs.get(run.name)?.run) return;
    runs.set(run.name, run);
    if (isSilent(run) && [...server.inFlight].some(({ job }) => job === run.name))
      fail(`${run.state} with a request in flight`);
    if (isSilent(run) && run.sessions.length === 0) countFaults(table, run).forEach(fail);
  });
  // Then each job's first run is one that an earlier release began, and the next takes its URLs into state batches.
  const isUpgraded = seed % 7 === 3;
  const cloud = createCloud({
    time,
    dice,
    table,
    wrapStore: isUpgraded ? (store) => withStoredNames(withOldFirstRuns(store)) : undefined,
    bucket,
    weather: storm,
    pace: PACE,
    capacity: dice.pick([1, 3, 128]),
    createClient: server.createClient,
    fail,
  });
  cloud.lifetime = dice.pick([150_000, 810_000]);
  const { sleep } = createProcess(time, dice).clock;

  /** An operator whose command fails, or is killed, types it again. */
  async function command(action) {
    const attempt = (backend) =>
      action(backend).then(
        (result) => ({ result }),
        (error) => (error instanceof GossamerError && error.code === 'WRONG_STATE' ? {} : Promise.reject(error)),
      );
    for (; faults.length === 0; await sleep(1000)) {
      const done = await cloud.spawn('operator', attempt);
      if (done) return done.result;
    }
  }

  async function meddle(run) {
    const event = dice.pick(['pause', 'pause', 'checkpoint', 'workers']);
    note(event);
    if (event === 'workers') return command((backend) => setWorkers(backend, run, dice.pick([1, 2, 256])));
    if (event === 'pause') {
      await command((backend) => ask(backend, run, 'pause'));
      await sleep(dice.between(0, 60_000));
      return command((backend) => ask(backend, run, 'run'));
    }
    await command((backend) => collect(writeCheckpoint(backend, run, { operator: true })));
  }

  async function crawl(input, options) {
    const entry = await command((backend) => saveJob(backend, parseJob(input, { name: input.name, folder: '.' })));
    const before = runs.get(input.name);
    const isUnderWay = () => runs.get(input.name) !== before;
    await command(
      async (backend) =>
        (isUnderWay() && runs.get(input.name).state === 'FINISHED') || startRun(backend, entry, options),
    );
    for (let run; (run = runs.get(input.name)).state !== 'FINISHED'; await sleep(dice.between(100, 20_000))) {
      if (vandalised.has(input.name) && spite.chance(0.1)) vandal.harmAny(run);
      if (run.asked === 'pause') await command((backend) => ask(backend, run, 'run'));
      else if (!isCalm && storm.raging && dice.chance(0.2)) await meddle(run);
    }
    const [run, expected] = [runs.get(input.name), expectedDispositions(web, input.seeds)];
    if (run.exit === 'FINISHED_ABNORMAL') fail(`it ended abnormally: ${run.reason}`);
    if (!vandal.hasHarmedIndexOf(run))
      (await exportFaults(cloud.observer(), run, expected, input.limits.pages)).forEach(fail);
  }

  /** Once the damage has been seen, one more run has every page whole. */
  async function mend(input) {
    vandal.harmAny(runs.get(input.name));
    vandalised.delete(input.name);
    const { blamed } = await command((backend) => vandal.inspect(backend, runs.get(input.name)));
    for (const { segment, kind } of blamed) fail(`the sound ${kind} file of ${segment} is called damaged`);
    await crawl({ ...input, limits: {} }, { fresh: true });
    const { lost } = await command((backend) => vandal.inspect(backend, runs.get(input.name)));
    for (const [url, reason] of lost) fail(`${url} is still lost: ${reason}`);
  }

  async function operate(name) {
    const input = generateJob(name, web, dice);
    await crawl(input);
    if (isCalm) {
      const plain = server.requests.filter(
        ({ job, url, isProbe }) => job === name && !isProbe && web.pages.has(url) && !web.pages.get(url).quirk,
      );
      if (new Set(plain.map(({ url }) => url)).size < plain.length)
        fail('a page was fetched twice though nothing went wrong');
    }
    if (isUpgraded) await crawl(input, { fresh: true });
    // Again under another limit or none, which continues the run or starts a recrawl.
    while (dice.chance(0.25))
      await crawl({
        ...input,
        limits: dice.chance(0.4) ? { pages: runs.get(name).totals.counts.pages + dice.between(1, 9) } : {},
      });
    if (vandalised.has(name)) await mend(input);
  }

  let isOver = false;
  time.after(STORM_LASTS, () => (storm.raging = false));
  Promise.all(['a', 'b'].map(operate)).then(() => (isOver = true), fail);
  await time.runUntil(() => isOver || faults.length > 0 || time.now() - began > TOO_LONG);
  if (!isOver && faults.length === 0) fail(`never finished: ${JSON.stringify([...runs.values()])}`);
  // Whatever is still alive may yet do harm.
  const end = time.now() + 4 * PACE.lease;
  await time.runUntil(() => faults.length > 0 || time.now() > end);
  for (const run of runs.values()) if (faults.length === 0) countFaults(table, run).forEach(fail);
  return { faults, tally: { ...storm.tally, requests: server.requests.length }, trace: trace.digest('hex') };
}
