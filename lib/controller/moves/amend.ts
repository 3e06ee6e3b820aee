/** A page's outcome as it is once it is known where records have moved. */
import { type Answer, carriedFrom, entryOf, type Outcome } from '../../archive/outcome.ts';
import type { AlertJudge } from '../../pipeline/changes/alerts.ts';
import { shortHash } from '../../pipeline/changes/identity.ts';
import { changeOf, movedRecord, removals } from '../../pipeline/changes/record-changes.ts';
import { type Change, type PageState, type StoredRecord, storedRecordOf } from '../../pipeline/records.ts';
import type { PageEdit } from './plan.ts';

/** What a record brings along from the page that it left. */
export interface Origin {
  key: string;
  /** Absent if an earlier run removed it. */
  record?: StoredRecord;
  page: Outcome;
}

/** Applies the job's `changes.ignore` and the sinks' rules to the change of a record that has moved. */
export interface MoveReview extends Pick<AlertJudge, 'records'> {
  moved(change: Change, origin: Origin, page: Outcome): Promise<{ change?: Change; state?: PageState }>;
}

const isRemoval = ({ change, record }: Change): boolean => change === 'removed' && record !== undefined;

export function originIn(page: Outcome, key: string): Origin | undefined {
  const removed = (page.changes ?? []).filter(isRemoval).map(({ record }) => storedRecordOf(record!));
  const record = [...(page.pageState?.records ?? []), ...removed].find((record) => shortHash(record.key) === key);
  return record && { key: record.key, record, page };
}

export function formerPlaceIn(page: Outcome, hashed: string): Origin | undefined {
  const key = Object.keys(page.pageState?.departed ?? {}).find((key) => shortHash(key) === hashed);
  return key === undefined ? undefined : { key, page };
}

const without = <T>(
  byKey: Record<string, T> | undefined,
  isGone: (key: string) => boolean,
): Record<string, T> | undefined => {
  const entries = Object.entries(byKey ?? {}).filter(([key]) => !isGone(key));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
};

/** Its body has records that its state has not, so the next run must read it again. */
const toBeRead = (page: Answer | undefined): Answer | undefined =>
  page?.extractionHash ? { ...page, extractionHash: 'amended' } : page;

/** The outcome that stands for a page which this run has not read. */
export const asKept = (page: Outcome): Outcome => ({
  ...entryOf(page),
  ...carriedFrom(page),
  disposition: 'kept',
  code: page.code,
  step: 0,
  at: page.at,
});

function withoutDepartures(page: Outcome, { departures, isCut }: PageEdit): Outcome {
  const gone = new Set(departures);
  const hasGone = (key = ''): boolean => gone.has(shortHash(key));
  const { pageState: state, changes = [] } = page;
  const losses = changes.filter((change) => isRemoval(change) && !hasGone(change.key));
  const withheld = isCut ? losses.map(({ record }) => storedRecordOf(record!)) : [];
  const stayed = (state?.records ?? []).filter(({ key }) => !hasGone(key));
  const records = [...stayed, ...withheld];
  const differsFromBody = withheld.length > 0 || stayed.length < (state?.records?.length ?? 0);
  return {
    ...page,
    ...(differsFromBody && { answer: toBeRead(page.answer), earlier: toBeRead(page.earlier) }),
    vanished: records.some(({ lastSeen }) => lastSeen < page.at) ? page.vanished : undefined,
    changes: changes.filter((change) => !isRemoval(change) || (!isCut && losses.includes(change))),
    pageState: {
      ...state,
      records,
      baselines: without(state?.baselines, hasGone),
      departed: without(state?.departed, (key) => hasGone(key) || withheld.some((record) => record.key === key)),
    },
  };
}

/** A record that comes back on another page is added, and judged as if it had gone from this one. */
function returned(
  record: StoredRecord,
  { key, page }: Origin,
  review: MoveReview,
): { change?: Change; state?: PageState } {
  const { departed, baselines } = page.pageState!;
  const before = { departed: { [record.key]: departed![key]! }, baselines: { [record.key]: baselines?.[key] ?? {} } };
  const { changes, pageState } = review.records(before, { records: [record] }, [changeOf('added', record)]);
  return { change: changes[0], state: pageState };
}

async function withArrivals(page: Outcome, origins: Map<string, Origin>, review: MoveReview): Promise<Outcome> {
  const records: StoredRecord[] = [];
  const replaced = new Map<string | undefined, Change | undefined>();
  let { baselines } = page.pageState!;
  for (const arrival of page.pageState!.records!) {
    const origin = origins.get(shortHash(arrival.key));
    const { record, change } = origin?.record ? movedRecord(origin.record, arrival) : { record: arrival };
    records.push(record);
    if (!origin) continue;
    const reviewed = origin.record
      ? change
        ? await review.moved(change, origin, page)
        : { change, state: origin.page.pageState }
      : returned(record, origin, review);
    replaced.set(arrival.key, reviewed.change);
    const own = reviewed.state?.baselines?.[record.key];
    if (own) baselines = { ...baselines, [record.key]: own };
  }
  const changes = page.changes!.flatMap((change) =>
    change.change === 'added' && replaced.has(change.key) ? (replaced.get(change.key) ?? []) : change,
  );
  return { ...page, changes, pageState: { ...page.pageState, records, baselines } };
}

/** A page that its list no longer leads to leaves the job, and so do the records that no other page has taken. */
const delisted = (page: Outcome, review: MoveReview, now: number): Outcome => ({
  ...entryOf(page),
  disposition: 'kept',
  code: page.code,
  step: page.step,
  at: now,
  previous: page.previous,
  notes: ['delisted'],
  ...review.records(page.pageState, undefined, removals(page.pageState)),
});

/** `origins` are by the hashed key that each record was given on arriving. */
export async function amended(
  page: Outcome,
  edit: PageEdit,
  origins: Map<string, Origin>,
  review: MoveReview,
  now: number,
): Promise<Outcome> {
  const left = withoutDepartures(page, edit);
  const { changes, pageState, ...rest } =
    edit.isUnlinked && !edit.isCut ? delisted(left, review, now) : await withArrivals(left, origins, review);
  const isKnown = pageState?.records?.length || pageState?.filtered || pageState?.departed || pageState?.hasRepeats;
  return { ...rest, changes: changes?.length ? changes : undefined, pageState: isKnown ? pageState : undefined };
}
