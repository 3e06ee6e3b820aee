/** Removes runs, and of their files all that no other run needs. Every step can be repeated. */
import type { Commit } from '../../archive/commits.ts';
import { damagedFiles, forgetDamage, type SegmentFile } from '../../archive/damage.ts';
import { isFruitless } from '../../archive/outcome.ts';
import type { ByteSpan } from '../../archive/spans.ts';
import { originalName } from '../../archive/warc-files.ts';
import { blobNames, jobFolder, keys, partitions } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import { scan, updateAll } from '../../backends/table.ts';
import { GossamerError } from '../../errors.ts';
import { URL_SHARDS, urlStore } from '../../frontier/url-store.ts';
import { allRuns } from '../../reader/runs.ts';
import { isBeingDeleted, type Run } from '../../run/run.ts';
import { warn } from '../../run/warnings.ts';
import type { FinishTask } from '../tasks/task.ts';
import { compactSegments } from './compact.ts';
import { emptyFolder, emptyPartitions, itemsOfRun, removeTables } from './purge.ts';
import { addReferences, referencesOf, type SpansBySegment } from './references.ts';

/** A job's folders in which every name begins with its run's number. */
const FOLDERS_BY_RUN = ['warc', 'index', 'reports', 'tables', 'references'];
const MOST_FAILED_SHARE = 0.1;

export interface Removal {
  unwanted: Run[];
  /** In order. The latest run is always among them, and has no session open. */
  kept: Run[];
}

/** True of runs removed before, too. A run that has started since is none of them. */
const isGone = ({ kept }: Removal, number: number): boolean =>
  number < kept.at(-1)!.run && !kept.some(({ run }) => run === number);

/** A run whose deletion was cut short is no longer whole, so it goes with the next. */
export function removalOf(runs: Run[], isUnwanted: (run: Run, index: number) => boolean): Removal {
  const unwanted = runs.filter((run, index) => isUnwanted(run, index) || isBeingDeleted(run));
  return { unwanted, kept: runs.filter((run) => !unwanted.includes(run)) };
}

/** The runs are marked before anything of theirs goes, so that no reader takes what is left for the whole. */
async function forgetUrls({ store }: Backend, removal: Removal, mustStop: () => boolean): Promise<boolean> {
  const { unwanted } = removal;
  const urls = urlStore(store, unwanted[0]!.job);
  const mark = (swept: number): Promise<unknown> =>
    updateAll<Run>(store, unwanted.map(keys.run), (run) => run && { ...run, swept });
  let swept = Math.min(...unwanted.map(({ swept = 0 }) => swept));
  if (swept === URL_SHARDS) return true;
  if (!unwanted.every(isBeingDeleted)) await mark(0);
  do await urls.forget(swept, (run) => isGone(removal, run));
  while (++swept < URL_SHARDS && !mustStop());
  await mark(swept);
  return swept === URL_SHARDS;
}

interface StillInUse {
  /** Those that kept runs point into, and those of commits that are still to be sent to a sink. */
  files: Set<string>;
  /** The deleted runs' segments of which only these parts are needed. */
  parts: Map<string, ByteSpan[]>;
}

async function needsOf(backend: Backend, removal: Removal, mustStop: () => boolean): Promise<StillInUse | undefined> {
  const { job } = removal.kept[0]!;
  const references: SpansBySegment = new Map();
  for (const run of removal.kept) {
    const own = await referencesOf(backend, run, mustStop);
    if (!own) return undefined;
    addReferences(references, own);
  }
  const needs: StillInUse = { files: new Set(), parts: new Map() };
  for (const [segment, spans] of references) {
    needs.files.add(blobNames.warc(job, segment));
    if (spans && isGone(removal, parseInt(segment))) needs.parts.set(segment, spans);
  }
  for await (const { value } of scan<{ commit?: Commit }>(backend.store, { partition: partitions.outbox(job) })) {
    if (!value.commit) continue;
    const { segment } = value.commit;
    needs.files.add(blobNames.index(job, segment)).add(blobNames.warc(job, segment));
    // Such a commit may point to any record before it.
    if (isGone(removal, parseInt(segment))) needs.parts.clear();
  }
  return needs;
}

/** Returns whether it got to the end. The runs' records go last, so that a removal cut short is taken up again. */
export async function removeRuns(backend: Backend, removal: Removal, mustStop: () => boolean): Promise<boolean> {
  const { store, blobs } = backend;
  const { unwanted } = removal;
  const { job, name } = unwanted[0]!;
  // The URLs go first: through them a new run could come to point into these runs' files.
  if (!(await forgetUrls(backend, removal, mustStop))) return false;
  const needs = await needsOf(backend, removal, mustStop);
  if (!needs || !(await emptyPartitions(store, unwanted.flatMap(itemsOfRun), mustStop))) return false;

  for (const folder of FOLDERS_BY_RUN.map((kind) => `${jobFolder(job)}${kind}/`)) {
    const isUnneeded = (file: string): boolean =>
      isGone(removal, parseInt(file.slice(folder.length))) && !needs.files.has(originalName(file));
    await emptyFolder(blobs, folder, isUnneeded);
  }
  const isForgotten = ({ segment, kind }: SegmentFile): boolean =>
    isGone(removal, parseInt(segment)) && !needs.files.has(blobNames[kind](job, segment));
  await forgetDamage(blobs, job, (await damagedFiles(blobs, job)).filter(isForgotten));
  for (const { run } of unwanted) await removeTables(blobs, name, run);
  await store.write(unwanted.map((run) => ({ ...keys.run(run), value: undefined })));
  // This comes last because it alone needs room on the disk.
  await compactSegments(backend, removal.kept.at(-1)!, needs.parts, mustStop).catch((error: unknown) => {
    if (!(error instanceof GossamerError && error.code === 'DISK_FULL')) throw error;
  });
  return true;
}

/** It was not cut short by a fault or an operator, and got nearly all that it asked for. */
function isSound({ exit, totals: { counts } }: Run): boolean {
  if (exit === 'FINISHED_ABNORMAL' || exit === 'FINISHED_ABORTED') return false;
  return !isFruitless(counts) && counts.failed <= MOST_FAILED_SHARE * (counts.succeeded + counts.failed);
}

/** The latest sound run stays whatever its age, so that a wrong password or an outage cannot cost the archive. */
export const pruneRuns: FinishTask = async ({ backend, run, settings, mustStop }) => {
  const { keepRuns } = settings.job;
  if (keepRuns === undefined || run.run <= keepRuns) return true;
  const runs = await allRuns(backend, run.job);
  const oldestKept = runs.length - keepRuns;
  const sound = runs.findLastIndex((run) => isSound(run) && !isBeingDeleted(run));
  if (sound >= 0 && sound < oldestKept)
    await warn(backend, run, [`Run ${runs[sound]!.run} is kept beyond keepRuns, as every later run fell short.`]);
  const removal = removalOf(runs, (_, index) => index < oldestKept && index !== sound);
  if (removal.unwanted.length === 0) return true;
  if (!(await removeRuns(backend, removal, mustStop))) return false;
  await backend.compact?.();
  return true;
};
