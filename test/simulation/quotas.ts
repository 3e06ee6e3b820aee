/** Fair weather, with AWS's documented quotas and usual latencies. A request that is over a quota is refused. */
import { retryDelay, Throttled } from '../../lib/backends/retries.ts';
import { noUsage } from '../../lib/backends/usage.ts';
import { sum } from '../../lib/collections.ts';

/** Milliseconds. */
const LATENCY = { get: 5, 'stale-get': 4, query: 6, write: 8, 'blob-put': 80, 'blob-get': 25, send: 15, heartbeat: 15 };
/** Units a second. A local secondary index keeps DynamoDB from splitting a hot partition key. */
const PARTITION = { write: 1000, read: 3000 };
const PREFIX_PUTS = 3500;
/** The requests that the AWS back end makes at once for one call. A request to read takes 100 keys. */
const AT_ONCE = 32;
const GIGABYTES = 0.5;
const BILLED_AS = { 'blob-put': 'blobPuts', 'blob-get': 'blobGets', send: 'queueRequests' };

const kindOf = (partition) =>
  /^leases|(urls|states|hosts|chunks|runs|sessions|commits|cookies|settings)(?=\/|$)/.exec(partition)?.[0] ?? 'other';

export function createQuotas(time, table, tableQuota) {
  const busyUntil = new Map();
  const used = {};
  const refused = {};
  const billed = noUsage();
  const note = (figures, name, amount) => (figures[name] = (figures[name] ?? 0) + amount);

  /** Takes the units from each quota, or from none if one is spent. A second's worth may go at once, as in DynamoDB. */
  function take(name, units, quotas) {
    if (quotas.some(([key]) => busyUntil.get(key) > time.now())) return (note(refused, name, 1), false);
    for (const [key, rate] of quotas)
      busyUntil.set(key, Math.max(busyUntil.get(key) ?? 0, time.now() - 1000) + (1000 * units) / rate);
    note(used, name, units);
    return true;
  }

  function bill(process, unit, amount) {
    billed[unit] += amount;
    note((process.unreported ??= {}), unit, amount);
  }

  function meterOf(process) {
    let [since, transitions] = [time.now(), process.role === 'controller' ? 3 : 0];
    const peekUsage = () => {
      bill(process, 'gbSeconds', (GIGABYTES * (time.now() - since)) / 1000);
      bill(process, 'transitions', transitions);
      [since, transitions] = [time.now(), 0];
      return sum(noUsage(), process.unreported);
    };
    const takeUsage = () => {
      const usage = peekUsage();
      process.unreported = {};
      return usage;
    };
    return { peekUsage, takeUsage };
  }

  function charge(process, direction, partition, units) {
    const name = `${kindOf(partition)} ${direction}`;
    const own = name.startsWith('leases') ? [] : [[`${direction} ${partition}`, PARTITION[direction]]];
    if (!take(name, units, [...own, [direction, tableQuota]])) return false;
    bill(process, `${direction}Units`, units);
    return true;
  }

  const sizeOf = (item) => 100 + (item?.value?.length ?? 0);

  function admits(process, kind, part) {
    if (kind in BILLED_AS) bill(process, BILLED_AS[kind], 1);
    if (kind === 'blob-put') return take('puts', 1, [['puts', PREFIX_PUTS]]);
    if (kind === 'query') return charge(process, 'read', part.partition, Math.ceil(table.count(part) / 12) || 1);
    if (kind.endsWith('get') && part.partition)
      return charge(
        process,
        'read',
        part.partition,
        Math.ceil(sizeOf(table.raw(part)) / 4096) / (kind === 'get' ? 1 : 2),
      );
    if (kind !== 'write') return true;
    const old = table.raw(part);
    const indexWrites =
      old?.rank === part.rank
        ? Number(part.rank !== undefined)
        : Number(old?.rank !== undefined) + Number(part.rank !== undefined);
    return charge(
      process,
      'write',
      part.partition,
      Math.ceil(Math.max(sizeOf(old), sizeOf(part)) / 1024) * (1 + indexWrites),
    );
  }

  return {
    used,
    refused,
    billed,
    meterOf,
    deliveries: () => [30],
    /** Sends the parts a few at a time, and tries each that is refused again as the AWS clients do. */
    call: (process, kind, parts, apply) =>
      new Promise((resolve, reject) => {
        if (process.dead) return;
        if (parts.length === 0) return resolve([]);
        const width = kind === 'write' ? AT_ONCE : 100 * AT_ONCE;
        const results = Array(parts.length);
        let [open, next] = [[], 0];

        /** Returns true if the request is to be sent again. */
        function send(request) {
          if (request.notBefore > time.now()) return true;
          const part = parts[request.at];
          if (admits(process, kind, part)) {
            results[request.at] = apply(part);
            if (kind === 'write' && !results[request.at]) note(used, `${kindOf(part.partition)} conflicts`, 1);
            return false;
          }
          const delay = retryDelay(
            'throttling',
            ++request.attempts,
            time.now() - request.since,
            process.clock.random(),
          );
          if (delay === undefined) throw new Throttled('simulated');
          request.notBefore = time.now() + LATENCY[kind] + delay;
          return true;
        }

        function round() {
          if (process.dead) return;
          while (open.length < width && next < parts.length)
            open.push({ at: next++, attempts: 0, since: time.now(), notBefore: 0 });
          try {
            open = open.filter(send);
          } catch (error) {
            return reject(error);
          }
          if (open.length < width && next < parts.length) time.after(LATENCY[kind], round);
          else if (open.length > 0) time.after(Math.min(...open.map(({ notBefore }) => notBefore)) - time.now(), round);
          else time.after(LATENCY[kind] / 2, () => process.resume(() => resolve(results)));
        }
        time.after(LATENCY[kind] / 2, round);
      }),
  };
}
