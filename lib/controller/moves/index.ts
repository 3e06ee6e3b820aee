/**
 * A record that leaves one page and appears on another in the same run has moved. Fetchers see one page at a time, so
 * they report it as removed and as added. Once nothing more is fetched, the two outcomes are amended.
 */
import { readDocument } from '../../archive/bodies.ts';
import { commitsOf } from '../../archive/commits.ts';
import { hasWaiting, type Outcome, pageOf, type Place, readableOf } from '../../archive/outcome.ts';
import { createRecall, type Recall } from '../../archive/recall.ts';
import { joinLines } from '../../archive/sort-lines.ts';
import { jobFolder, padded } from '../../backends/layout.ts';
import type { Backend } from '../../backends/ports.ts';
import { latestOutcomeOf } from '../../frontier/url-state.ts';
import { urlStore } from '../../frontier/url-store.ts';
import type { Job } from '../../job/schema.ts';
import { createAlertJudge } from '../../pipeline/changes/alerts.ts';
import { createMoveReview } from '../../pipeline/changes/review.ts';
import { addAmendment } from '../../run/draft.ts';
import { inSession } from '../../run/editing.ts';
import type { WorkerSession } from '../../run/session.ts';
import { updateRun } from '../../run/run.ts';
import type { TaskContext, TickTask } from '../tasks/task.ts';
import { amended, asKept, formerPlaceIn, type MoveReview, type Origin, originIn } from './amend.ts';
import { type PageEdit, planLines } from './plan.ts';
import { surveyRun } from './survey.ts';

const RECORDS_A_COMMIT = 5000;

/** Some of a plan's edits at a time, after those that are done. */
async function* editsIn({ blobs }: Backend, name: string, done: number): AsyncGenerator<PageEdit[]> {
  let edits: PageEdit[] = [];
  let [rest, size] = ['', 0];
  for await (const chunk of blobs.stream(name)) {
    const lines = (rest + chunk.toString('latin1')).split('\n');
    rest = lines.pop()!;
    for (const line of lines) {
      if (done-- > 0) continue;
      const edit = JSON.parse(line) as PageEdit;
      edits.push(edit);
      if ((size += 10 + edit.arrivals.length + edit.departures.length) < RECORDS_A_COMMIT) continue;
      yield edits;
      [edits, size] = [[], 0];
    }
  }
  if (edits.length > 0) yield edits;
}

function reviewOf({ blobs }: Backend, id: string, job: Job, recall: Recall): MoveReview {
  const review = createMoveReview(job);
  const documentOf = (page: Outcome | undefined) => readDocument(blobs, id, readableOf(pageOf(page!)!));
  return {
    ...createAlertJudge(job.sinks.flatMap(({ when }) => (when ? [when] : []))),
    moved: (change, { page: origin }, page) =>
      review(change, origin.pageState, {
        now: () => documentOf(page),
        earlier: async () => documentOf((await recall(origin.id, origin.previous)) ?? origin),
      }),
  };
}

/** A page that this plan has amended is passed over, so it may be carried out any number of times. */
async function carryOut(
  { backend, run, settings: { job } }: TaskContext,
  session: WorkerSession,
  plan: string,
  edits: PageEdit[],
  recall: Recall,
): Promise<void> {
  const ids = [...new Set(edits.flatMap(({ id, arrivals }) => [id, ...arrivals.map(({ from }) => from.id)]))];
  const items = await urlStore(backend.store, run.job).read(ids);
  const places = new Map<string, Place | undefined>(ids.map((id, at) => [id, latestOutcomeOf(items[at]?.value)]));
  const review = reviewOf(backend, run.job, job, recall);
  const surveyed = new Map<string, Outcome | undefined>();

  async function asSurveyed(id: string): Promise<Outcome | undefined> {
    if (!surveyed.has(id)) {
      const latest = await recall(id, places.get(id));
      surveyed.set(id, latest?.amends?.plan === plan ? await recall(id, latest.amends.place) : latest);
    }
    return surveyed.get(id);
  }

  const draft = session.draft(job);
  for (const edit of edits) {
    const place = places.get(edit.id);
    const latest = await recall(edit.id, place);
    if (!place || !latest || latest.amends?.plan === plan) continue;
    const origins = new Map<string, Origin>();
    for (const { key, from, isReturn } of edit.arrivals) {
      const source = await asSurveyed(from.id);
      const origin = source && (isReturn ? formerPlaceIn : originIn)(source, from.key);
      if (origin && !origins.get(key)?.record) origins.set(key, origin);
    }
    const isOfThisRun = parseInt(place.segment) === run.run;
    const page = isOfThisRun ? latest : { ...asKept(latest), previous: place };
    const revision = isOfThisRun ? (latest.amends?.revision ?? 0) + 1 : 0;
    const outcome = await amended(page, edit, origins, review, backend.clock.now());
    addAmendment(draft, { ...outcome, amends: { plan, place, revision } });
  }
  if (draft.amendments.length > 0) await session.commit(draft, job);
}

async function mayHaveMoves({ backend, run }: TaskContext): Promise<boolean> {
  if (run.hasLaterPages) return true;
  for await (const { changes } of commitsOf(backend, run)) if (changes > 0) return true;
  return false;
}

/** Returns whether it got to the end. The plan is stored first, since a half-amended run would give another. */
async function amendAll(context: TaskContext, plan: string): Promise<boolean> {
  const { backend, run, settings, mustStop } = context;
  const { blobs } = backend;
  const name = `${jobFolder(run.job)}references/${padded(run.run, 5)}/moves-${plan}.jsonl`;
  if (run.moves?.plan !== plan) {
    await blobs.put(name, joinLines(planLines(surveyRun(backend, run, settings.job))));
    await updateRun(backend, run, (run) => ({ ...run, moves: { plan, edits: 0 } }));
  }
  let edits = run.moves?.plan === plan ? run.moves.edits : 0;
  const recall = createRecall(backend, run.job);
  const batches = editsIn(backend, name, edits);
  let batch = await batches.next();
  if (batch.done) return true;
  await inSession(backend, run, { kind: 'edit' }, async (session) => {
    do {
      await carryOut(context, session, plan, batch.value as PageEdit[], recall);
      edits += (batch.value as PageEdit[]).length;
      await updateRun(backend, run, (run) => ({ ...run, moves: { plan, edits } }));
    } while (!(batch = await batches.next()).done && !mustStop());
  });
  await batches.return(undefined);
  return Boolean(batch.done);
}

/** A run that is continued, or gets new seeds while it stays open, is searched again. */
function planOf({ run, attempt, totals: { counts } }: TaskContext['run']): string {
  return [run, attempt, counts.succeeded, counts.failed, counts.disregarded].join('-');
}

function isSettled({ run, settings: { job } }: TaskContext): boolean {
  const makesRecords = job.extract.length + job.valves.length > 0;
  return run.run === 1 || !makesRecords || (run.moves?.plan === planOf(run) && run.moves.doneAt !== undefined);
}

/** Call it when no session is open. Returns whether it got to the end. */
export async function settleMoves(context: TaskContext): Promise<boolean> {
  if (isSettled(context)) return true;
  const { backend, run } = context;
  const plan = planOf(run);
  if ((await mayHaveMoves(context)) && !(await amendAll(context, plan))) return false;
  await updateRun(backend, run, (run) => ({ ...run, moves: { plan, edits: 0, doneAt: backend.clock.now() } }));
  return true;
}

/** A run that stays open with nothing left to fetch has its moves settled too, and its sinks then want another tick. */
export const settleMovesWhenIdle: TickTask = async (context) => {
  const { state, sessions, totals } = context.run;
  const isIdle = (state === 'EMPTY' || state === 'PAUSED') && sessions.length === 0 && !hasWaiting(totals.counts);
  if (!isIdle || isSettled(context)) return undefined;
  await settleMoves(context);
  return 0;
};
