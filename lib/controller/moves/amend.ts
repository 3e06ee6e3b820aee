/** A page's outcome as it is once it is known where records have moved. */
import { type Answer, carriedFrom, entryOf, type Outcome } from '../../archive/outcome.ts';
import { shortHash } from '../../pipeline/changes/identity.ts';
import { changeOf, movedRecord } from '../../pipeline/changes/record-changes.ts';
import { type Change, type PageState, type StoredRecord, storedRecordOf } from '../../pipeline/records.ts';
import type { PageEdit } from './plan.ts';

/** What a record brings along from the page that it left. */
export interface Origin {
  record: StoredRecord;
  page: Outcome;
}

/** Applies the job's `changes.ignore` and the sinks' rules to the change of a record that has moved. */
export type MoveReview = (
  change: Change,
  origin: Origin,
  page: Outcome,
) => Promise<{ change?: Change; state?: PageState }>;

const isRemoval = ({ change, record }: Change): boolean => change === 'removed' && record !== undefined;

export function originIn(page: Outcome, key: string): Origin | undefined {
  const removed = (page.changes ?? []).filter(isRemoval).map(({ record }) => storedRecordOf(record!));
  const record = [...(page.pageState?.records ?? []), ...removed].find((record) => shortHash(record.key) === key);
  return record && { record, page };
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
  const removals = changes.filter((change) => isRemoval(change) && !hasGone(change.key));
  const withheld = isCut ? removals.map(({ record }) => storedRecordOf(record!)) : [];
  const stayed = (state?.records ?? []).filter(({ key }) => !hasGone(key));
  const records = [...stayed, ...withheld];
  const differsFromBody = withheld.length > 0 || stayed.length < (state?.records?.length ?? 0);
  return {
    ...page,
    ...(differsFromBody && { answer: toBeRead(page.answer), earlier: toBeRead(page.earlier) }),
    vanished: records.some(({ lastSeen }) => lastSeen < page.at) ? page.vanished : undefined,
    changes: changes.filter((change) => !isRemoval(change) || (!isCut && removals.includes(change))),
    pageState: {
      ...state,
      records,
      baselines: without(state?.baselines, hasGone),
      departed: without(state?.departed, (key) => hasGone(key) || withheld.some((record) => record.key === key)),
    },
  };
}

async function withArrivals(page: Outcome, origins: Map<string, Origin>, review: MoveReview): Promise<Outcome> {
  const records: StoredRecord[] = [];
  const replaced = new Map<string | undefined, Change | undefined>();
  let { baselines } = page.pageState!;
  for (const arrival of page.pageState!.records!) {
    const origin = origins.get(shortHash(arrival.key));
    const { record, change } = origin ? movedRecord(origin.record, arrival) : { record: arrival };
    records.push(record);
    if (!origin) continue;
    const reviewed = change ? await review(change, origin, page) : { change, state: origin.page.pageState };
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
const delisted = (page: Outcome, now: number): Outcome => ({
  ...entryOf(page),
  disposition: 'kept',
  code: page.code,
  step: page.step,
  at: now,
  previous: page.previous,
  notes: ['delisted'],
  changes: page.pageState!.records!.map((record) => changeOf('removed', record)),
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
    edit.isUnlinked && !edit.isCut ? delisted(left, now) : await withArrivals(left, origins, review);
  const isKnown = pageState?.records?.length || pageState?.filtered || pageState?.departed;
  return { ...rest, changes: changes?.length ? changes : undefined, pageState: isKnown ? pageState : undefined };
}
