/** Lambda, SQS and Step Functions in outline, round the real engine. A `weather` decides what each call meets. */
import { Throttled } from '../../lib/backends/retries.ts';
import { noUsage } from '../../lib/backends/usage.ts';
import { wakeupsOf, tick } from '../../lib/controller/lifecycle/tick.ts';
import { serveTickets } from '../../lib/worker/loop/serve.ts';
import { createProcess } from './time.ts';

export class Injected extends Error {}

const LIFETIME = 810_000;

/** The ports as one process has them. `weather.call` carries out a request, or fails to. */
function backendOf(cloud, process) {
  const { table, bucket, weather, wrapStore = (store) => store } = cloud;
  const call = (kind, parts, apply) => weather.call(process, kind, parts, apply);
  const once = async (kind, part, apply) => (await call(kind, [part], apply))[0];
  const get = (name, range) => once('blob-get', name, () => bucket.get(name, range));
  return {
    capabilities: { trustsSeeds: false, watchesInbox: true, hasQueryTables: true },
    jobLocks: { lock: () => () => undefined, isLocked: () => true },
    clock: process.clock,
    pace: cloud.pace,
    store: wrapStore({
      get: (keys, options) =>
        call(options?.stale ? 'stale-get' : 'get', keys, (key) =>
          options?.stale && weather.isStale?.(key) ? undefined : table.get(key),
        ),
      write: (writes) =>
        call(
          'write',
          writes.map((write) => ({ ...write, value: JSON.stringify(write.value) })),
          table.write,
        ),
      query: (range) => once('query', range, table.query),
    }),
    blobs: {
      async put(name, content) {
        const chunks = [];
        for await (const chunk of content) chunks.push(chunk);
        await once('blob-put', name, () => void bucket.files.set(name, cloud.shrink?.(name) ?? Buffer.concat(chunks)));
      },
      get,
      async *stream(name) {
        yield await get(name);
      },
      async *list(folder) {
        yield* await once('blob-get', folder, bucket.list);
      },
      delete: async (names) => void (await call('blob-put', names, (name) => bucket.files.delete(name))),
      locate: (name) => name,
    },
    tickets: { send: async (tickets) => void (await call('send', tickets, cloud.post)) },
    workflow: {
      start: (ref) => once('send', ref, cloud.startWorkflow),
      wake: (ref) => once('send', ref, cloud.wake),
      heartbeat: (ref) => void once('heartbeat', ref, cloud.heartbeat).catch(() => undefined),
    },
    announce: async () => undefined,
    takeUsage: noUsage,
    ...weather.meterOf?.(process),
    close: async () => undefined,
  };
}

export function createCloud({
  time,
  dice,
  table,
  wrapStore,
  bucket,
  weather,
  pace,
  capacity,
  concurrency = Infinity,
  createClient,
  fail,
}) {
  const workflows = new Map();
  const queue = [];
  const keyOf = ({ job, run }) => `${job} ${run}`;
  const onFault = (error) =>
    error instanceof Injected || error instanceof Throttled || /silent for too long/.test(error.message) || fail(error);
  let fetchers = 0;

  /** Returns the action's result, or with `undefined` if it met a fault or was killed. */
  function spawn(role, action) {
    const process = Object.assign(createProcess(time, dice), { role });
    cloud.processes.add(process);
    const timeout = time.after(LIFETIME + 90_000, () => role !== 'operator' && process.kill());
    return new Promise((resolve) => {
      process.onDeath.add(resolve);
      action(backendOf(cloud, process), process).then(resolve, (error) => resolve(void onFault(error)));
    }).finally(() => {
      timeout.action = undefined;
      cloud.processes.delete(process);
    });
  }

  function deliver() {
    while (queue.length > 0 && fetchers < concurrency) {
      const tickets = queue.splice(0, dice.between(1, 10));
      let unacknowledged = tickets;
      fetchers++;
      void spawn('fetcher', (backend, process) =>
        serveTickets(backend, tickets, {
          deadline: time.now() + (cloud.lifetime ?? LIFETIME),
          capacity,
          cpuMs: tickets[0].light && cloud.lightCpuMs,
          createClient: (options) => createClient(process, options),
          acknowledge: async (done) =>
            void (unacknowledged = unacknowledged.filter((ticket) => !done.includes(ticket))),
          onFault,
        }),
      ).then((failed = unacknowledged) => {
        fetchers--;
        for (const ticket of failed) time.after(6 * LIFETIME, () => cloud.post(ticket));
        deliver();
      });
    }
  }

  async function driveWorkflow(ref, workflow) {
    const waiter = createProcess(time, dice).clock;
    for (;;) {
      cloud.ticks++;
      const result = await spawn('controller', (backend) =>
        tick(backend, ref, { deadline: time.now() + LIFETIME, onFault }),
      );
      if (result?.state === 'FINISHED' && !workflow.restarted) return void workflows.delete(keyOf(ref));
      workflow.restarted = false;
      workflow.parked = new AbortController();
      const wakeups = result && (await spawn('controller', (backend) => wakeupsOf(backend, ref)));
      if (wakeups === undefined) await waiter.sleep(2000);
      else if (wakeups === result.wakeups && result.state !== 'FINISHED') {
        const waitMs = Math.ceil((result.waitMs ?? Infinity) / 1000) * 1000;
        const latest = time.now() + Math.max(waitMs, result.longestWaitMs ?? 0);
        const timeLeft = () => Math.min(workflow.heardAt + waitMs, latest) - time.now();
        const { signal } = workflow.parked;
        workflow.heardAt = time.now();
        while (timeLeft() > 0 && !signal.aborted) await waiter.sleep(timeLeft(), signal);
      }
    }
  }

  const cloud = {
    table,
    wrapStore,
    bucket,
    weather,
    pace,
    processes: new Set(),
    ticks: 0,
    spawn,
    post(ticket) {
      for (const delay of weather.deliveries()) {
        time.after(delay, () => {
          queue.push(ticket);
          time.after(5, deliver);
        });
      }
    },
    startWorkflow(ref) {
      const running = workflows.get(keyOf(ref));
      if (running) running.restarted = true;
      else void driveWorkflow({ job: ref.job, run: ref.run }, workflows.set(keyOf(ref), {}).get(keyOf(ref)));
    },
    wake: (ref) => workflows.get(keyOf(ref))?.parked?.abort(),
    heartbeat: (ref) => void Object.assign(workflows.get(keyOf(ref)) ?? {}, { heardAt: time.now() }),
    /** Reads with no time and no faults, for checks. */
    observer: () =>
      backendOf(
        { ...cloud, weather: { call: async (_, __, parts, apply) => parts.map((part) => apply(part)) } },
        createProcess(time, dice),
      ),
  };
  return cloud;
}
