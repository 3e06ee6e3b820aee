/** Changes a job's definition and its seed list together, in one write. */
import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { jobFolder, keys } from '../backends/layout.ts';
import type { Backend } from '../backends/ports.ts';
import { randomId, update } from '../backends/table.ts';
import { batches, collect } from '../collections.ts';
import { GossamerError } from '../errors.ts';
import type { Job } from '../job/schema.ts';
import { createIdentity, identifiesAlike, withRequest } from '../scope/url.ts';
import { createIdMap } from './id-map.ts';
import { rootsWriter } from './roots.ts';
import type { Seed } from './seed.ts';
import {
  listBlob,
  findSettings,
  readSettings,
  rootsBlob,
  type SeedList,
  seedsOf,
  type Settings,
  storedRoots,
} from './settings.ts';
import { formerSinksAfter } from './former-sinks.ts';

export interface Revision {
  job?: Job;
  modules?: Record<string, string>;
  /** Makes the new list from the old. It may be called again if someone else revises the job meanwhile. */
  seeds?: (list: SeedList, job: Job) => AsyncIterable<Seed>;
  /** Is stored in the same write. Until `dropReceipt`, a revision with the same receipt changes nothing. */
  receipt?: string;
}

/** Only a crash leaves a receipt for long. */
const MOST_RECEIPTS = 200;
const MOST_IDENTITIES = 5;

/** Stores a list without its repeats, and its roots. */
async function putSeeds(backend: Backend, id: string, job: Job, revision: number, seeds: AsyncIterable<Seed>) {
  const name = randomId(backend.clock);
  const identify = createIdentity(job);
  const roots = rootsWriter(job.scope.mode);
  const digest = createHash('sha1');
  const listed = createIdMap();
  let count = 0;
  const lineOf = (seed: Seed): string => {
    const plain = identify(seed.url);
    const target = plain && withRequest(plain, seed.request);
    if (!target || listed.get(target.id)) return '';
    listed.set(target.id, 1);
    if (!seed.removed) {
      roots.add(target, { trusted: !seed.linked });
      count++;
    }
    // The order of the fields is fixed, so that the same list has the same digest.
    const { since = revision, defined, removed, source, linked, replaces, request } = seed;
    return `${JSON.stringify({ url: target.url, since, defined, removed, source, linked, replaces, request })}\n`;
  };
  async function* content(): AsyncGenerator<Buffer> {
    for await (const batch of batches(seeds, 1000)) {
      const bytes = Buffer.from(batch.map(lineOf).join(''));
      digest.update(bytes);
      yield bytes;
    }
  }
  await backend.blobs.put(listBlob(id, name), content());
  const rootBytes = roots.bytes();
  await backend.blobs.put(rootsBlob(id, name), [rootBytes]);
  return { name, count, digest: digest.digest('base64url'), rootsSum: crc32(rootBytes) };
}

/** What it takes to carry a job's queues and URLs over an edit. */
function pastOf(old: Settings, job: Job, now: number): Pick<Settings, 'formerSinks' | 'identity'> {
  const formerSinks = formerSinksAfter(old.formerSinks ?? [], old.job.sinks, job.sinks, now);
  const { scope, render } = old.job;
  const former = [{ scope: { ignoreParameters: scope.ignoreParameters }, render }, ...(old.identity?.former ?? [])];
  return {
    formerSinks: formerSinks.length > 0 ? formerSinks : undefined,
    identity: identifiesAlike(old.job, job)
      ? old.identity
      : { revision: old.revision + 1, former: former.slice(0, MOST_IDENTITIES) },
  };
}

/** Returns `undefined` if someone else revised the job first. */
async function tryToRevise(
  backend: Backend,
  id: string,
  change: Revision,
  old?: Settings,
): Promise<Settings | undefined> {
  const discard = (name: string): Promise<void> => backend.blobs.delete([listBlob(id, name), rootsBlob(id, name)]);
  const essence = ({ job, modules, seeds }: Settings): string =>
    JSON.stringify([job, modules, seeds.digest, seeds.lost]);
  const { receipt } = change;
  const revision = (old?.revision ?? 0) + 1;
  const job = change.job ?? old!.job;
  let unread: number | undefined;
  const list = (): AsyncIterable<Seed> =>
    seedsOf(backend.blobs, id, old, { mayBeMissing: true, onDamage: (lost) => (unread = lost) });
  const seeds: Settings['seeds'] = await putSeeds(backend, id, job, revision, change.seeds?.(list, job) ?? list());
  // A definition brings back those of its seed files.
  const lost = unread && change.job ? Math.min(unread, old!.seeds.count - seeds.count) : unread;
  if (lost && lost > 0) seeds.lost = lost;
  const modules = change.modules ?? old?.modules ?? {};
  const past = old && pastOf(old, job, backend.clock.now());
  const revised: Settings = { version: 3, revision, job, modules, seeds, formerSeeds: old?.seeds.name, ...past };
  const isSame = old && unread === undefined && essence(old) === essence(revised);
  const next = isSame && (await storedRoots(backend.blobs, id, old)) ? old : revised;
  if (next === old && !receipt) return discard(seeds.name).then(() => old);

  const stored = await update<Settings>(backend.store, keys.settings(id), (now) => {
    if (now?.revision !== old?.revision) return undefined;
    const receipts = receipt ? [...new Set(now?.receipts).add(receipt)].slice(-MOST_RECEIPTS) : now?.receipts;
    return { ...next, receipts };
  });
  if (stored?.seeds.name === seeds.name || stored?.formerSeeds === seeds.name) {
    if (old?.formerSeeds) await discard(old.formerSeeds);
    return next;
  }
  await discard(seeds.name);
  return stored?.revision === old?.revision ? stored : undefined;
}

/** Changes a job's definition, its seeds or both. A change that changes nothing makes no new revision. */
export async function revise(backend: Backend, id: string, change: Revision): Promise<Settings> {
  const current = (): Promise<Settings | undefined> =>
    change.job ? findSettings(backend, id) : readSettings(backend, id);
  for (;;) {
    const old = await current();
    if (change.receipt && old?.receipts?.includes(change.receipt)) return old;
    const settings = await tryToRevise(backend, id, change, old).catch(async (error: unknown) => {
      // Two revisions by others delete the list that this one was reading.
      const isMissing = error instanceof GossamerError && error.code === 'NOT_FOUND';
      if (!isMissing || (await current())?.revision === old?.revision) throw error;
      return undefined;
    });
    if (settings) return settings;
  }
}

/** Readers can do with a damaged list, but not without one. */
export async function replaceMissingList(backend: Backend, id: string): Promise<void> {
  const list = listBlob(id, (await readSettings(backend, id)).seeds.name);
  const files = await collect(backend.blobs.list(`${jobFolder(id)}seeds/`));
  if (!files.some(({ name }) => name === list)) await revise(backend, id, {});
}

export async function dropReceipt({ store }: Backend, id: string, receipt: string): Promise<void> {
  await update<Settings>(store, keys.settings(id), (now) =>
    now?.receipts?.includes(receipt)
      ? { ...now, receipts: now.receipts.filter((kept) => kept !== receipt) }
      : undefined,
  );
}
