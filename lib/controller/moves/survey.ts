/** Goes through a run, and says for each record on which page it arrived, left or stayed. */
import { breaksList, isLaterPage, listOf } from '../../archive/lists.ts';
import { hasWaiting, type Outcome } from '../../archive/outcome.ts';
import type { Backend } from '../../backends/ports.ts';
import { isWaiting, latestOutcomeOf } from '../../frontier/url-state.ts';
import { urlStore } from '../../frontier/url-store.ts';
import type { Job } from '../../job/schema.ts';
import { identityInKey, keysOf, shortHash, signOf } from '../../pipeline/changes/identity.ts';
import { shopOf, type StoredRecord, storedRecordOf } from '../../pipeline/records.ts';
import { distinctPages, openReader } from '../../reader/run-reader.ts';
import type { Run } from '../../run/run.ts';

/**
 * A `stale` record stands on a page that this run could not read, and a `trusted` one on a page that was not due. Either
 * has left if it turns up elsewhere. Of a `departed` one, which an earlier run removed, only what alerts watch is known.
 */
export type Role = 'arrived' | 'left' | 'stale' | 'trusted' | 'stayed' | 'departed';

/** One record on one page. It is small, since a run may have millions. */
export interface Presence {
  /** Stands for its site, its type and its identity. */
  sign: string;
  /** Stands for its name, which tells a record that several pages list from several records that share a key. */
  name: string;
  role: Role;
  key: string;
  page: SurveyedPage;
}

export interface SurveyedPage {
  /** Its place in the survey, so that pages are amended in the order in which they were stored. */
  number: number;
  id: string;
  list: string;
  /** A later page of a list, to which nothing in this run has led. */
  isUnlinked?: true;
  /** It no longer lists some of its records. */
  hasLosses?: true;
}

export interface Survey {
  /** Each page of which something may have to be amended comes before its records. */
  findings: AsyncIterable<SurveyedPage | Presence>;
  /** Whether a page's list was not read to its end. It is known once the findings have been read. */
  isCut(page: SurveyedPage): boolean;
}

/** Begins the signs by which a record that comes back to its list is found. */
export const RETURN = '+';

const hasRecords = ({ pageState }: Outcome): boolean => Boolean(pageState?.records?.length);

function rolesOn({ at, answer, pageState, changes = [] }: Outcome, isRead: boolean): [StoredRecord, Role][] {
  const news = isRead ? changes : [];
  const added = new Set(news.flatMap(({ change, key }) => (change === 'added' ? [key] : [])));
  const roleOf = ({ key, lastSeen }: StoredRecord): Role => {
    if (added.has(key)) return 'arrived';
    if (isRead && answer?.revisit === 'not-due') return 'trusted';
    return isRead && lastSeen >= at ? 'stayed' : 'stale';
  };
  const removed = news.filter(({ change, record }) => change === 'removed' && record);
  return [
    ...(pageState?.records ?? []).map((record): [StoredRecord, Role] => [record, roleOf(record)]),
    ...removed.map(({ record }): [StoredRecord, Role] => [storedRecordOf(record!), 'left']),
  ];
}

/** The records that went in earlier runs, and those that may be them. Of the former the key is all that tells which. */
function returnsOn({ pageState, changes = [] }: Outcome, isRead: boolean): [key: string, Role][] {
  const news = new Map(isRead ? changes.map(({ key, change }) => [key, change]) : []);
  return [
    ...Object.keys(pageState?.departed ?? {}).flatMap((key): [string, Role][] =>
      news.has(key) ? [] : [[key, 'departed']],
    ),
    ...[...news].flatMap(([key, change]): [string, Role][] => (key && change === 'added' ? [[key, 'arrived']] : [])),
  ];
}

export function surveyRun(backend: Backend, run: Run, job: Job): Survey {
  const keyOf = keysOf(job);
  const cutLists = new Set<string>();
  const endsEarly = hasWaiting(run.totals.counts);
  const watchesFields = job.sinks.some(({ when }) => when?.some(({ field }) => field));
  let pages = 0;

  function* returnsTo(page: SurveyedPage, outcome: Outcome, isRead: boolean): Generator<Presence> {
    for (const [key, role] of watchesFields ? returnsOn(outcome, isRead) : []) {
      const identity = identityInKey(key);
      if (identity)
        yield { sign: RETURN + shortHash(`${page.list} ${identity}`, 16), name: '', role, key: shortHash(key), page };
    }
  }

  function* findingsOn(outcome: Outcome, state: 'read' | 'waiting' | 'unlinked'): Generator<SurveyedPage | Presence> {
    const list = shortHash(listOf(outcome));
    if (state === 'read' && breaksList(outcome)) cutLists.add(list);
    const roles = rolesOn(outcome, state === 'read');
    const losses = roles.filter(([, role]) => role === 'left');
    // A run that ends early cannot tell where a listing's rows have gone. A product that is gone is gone.
    if (endsEarly && (state !== 'read' || (hasRecords(outcome) && losses.some(([{ type }]) => type !== 'product'))))
      cutLists.add(list);
    const page: SurveyedPage = { number: pages++, id: outcome.id, list };
    if (state === 'unlinked') yield { ...page, isUnlinked: true };
    else if (losses.length > 0) yield { ...page, hasLosses: true };
    const site = shopOf(outcome.answer?.location ?? outcome.url);
    for (const [record, role] of roles) {
      const name = record.fields.name ?? record.fields.title;
      const sign = shortHash(`${site} ${signOf(record, keyOf(record.type))}`, 16);
      yield { sign, name: name ? shortHash(JSON.stringify(name)) : '', role, key: shortHash(record.key), page };
    }
    yield* returnsTo(page, outcome, state === 'read');
  }

  /** Takes pages with records that were kept in this run, or stood in the run before. */
  async function* findingsOnUnread(outcomes: Outcome[], isOfThisRun: boolean): AsyncGenerator<SurveyedPage | Presence> {
    const items = await urlStore(backend.store, run.job).read(outcomes.map(({ id }) => id));
    for (const [index, outcome] of outcomes.entries()) {
      const state = items[index]?.value;
      const latest = latestOutcomeOf(state);
      if (!state || !latest || (!isOfThisRun && parseInt(latest.segment) === run.run)) continue;
      if (state.run === run.run && isWaiting(state)) yield* findingsOn(outcome, 'waiting');
      else if (isLaterPage(outcome)) yield* findingsOn(outcome, 'unlinked');
    }
  }

  async function* findingsIn(number: number): AsyncGenerator<SurveyedPage | Presence> {
    for await (const outcomes of distinctPages(await openReader(backend, { job: run.job, run: number }))) {
      const isRead = ({ disposition }: Outcome): boolean => number === run.run && disposition !== 'kept';
      for (const outcome of outcomes.filter(isRead)) yield* findingsOn(outcome, 'read');
      for (const outcome of outcomes.filter(({ notes }) => number < run.run && notes?.includes('delisted')))
        yield* returnsTo({ number: pages++, id: outcome.id, list: shortHash(listOf(outcome)) }, outcome, false);
      const unread = outcomes.filter(
        (page) => !isRead(page) && hasRecords(page) && (number === run.run || isLaterPage(page)),
      );
      yield* findingsOnUnread(unread, number === run.run);
    }
  }

  async function* findings(): AsyncGenerator<SurveyedPage | Presence> {
    yield* findingsIn(run.run);
    if (run.hasLaterPages) yield* findingsIn(run.run - 1);
  }

  return { findings: findings(), isCut: ({ list }) => cutLists.has(list) };
}
