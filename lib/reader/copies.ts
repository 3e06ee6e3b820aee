/**
 * One thing under several URLs is one record. A `rel=canonical` alone proves nothing, since shops point it from a
 * variant to its parent, at a category, or out of the crawl. So every URL keeps its own records, and readers pass over
 * those that the canonical page is seen to have too.
 */
import type { RunRef } from '../backends/ports.ts';
import { latestOutcomeOf } from '../frontier/url-state.ts';
import { urlStore } from '../frontier/url-store.ts';
import { readSettings } from '../seeds/settings.ts';
import { type Change, type Fields, recordRow, rowBefore } from '../pipeline/records.ts';
import { steady } from '../pipeline/changes/sameness.ts';
import { createIdentity } from '../scope/url.ts';
import type { Storage } from '../archive/commits.ts';
import type { Outcome, Place } from '../archive/outcome.ts';
import { createRecall } from '../archive/recall.ts';

/** A picture may follow `?color=` where nothing else does. */
const INCIDENTAL = new Set(['url', 'canonicalUrl', 'key', 'firstSeen', 'lastSeen', 'sources', 'image']);

const substanceOf = (row: Fields): string =>
  steady(
    '',
    Object.fromEntries(Object.entries(row).filter(([name, value]) => value !== null && !INCIDENTAL.has(name))),
  );
const newsOf = (change: Change): string => `${substanceOf(rowBefore(change))} ${substanceOf(change.record!)}`;

const isHome = (url: string): boolean => /^[^/]+\/\/[^/]+\/(?:index\.\w+)?$/.test(url);

/** The other page that a page's records name as the canonical one. A home page is named by mistake. */
export function canonicalOf({ url, pageState, changes, droppedRecords }: Outcome): string | undefined {
  const canonical =
    pageState?.records?.[0]?.canonicalUrl ?? changes?.[0]?.record?.canonicalUrl ?? droppedRecords?.canonicalUrl;
  return canonical && isHome(canonical) && !isHome(url.split('?')[0]!) ? undefined : canonical;
}

function subtract(page: Outcome, original: Outcome): Outcome {
  const held = new Set(original.pageState?.records?.map((record) => substanceOf(recordRow(record))));
  const news = original.changes?.filter(({ record }) => record) ?? [];
  const told = new Set(news.map(newsOf));
  const formerly = new Set(news.map((change) => substanceOf(rowBefore(change))));
  // A further URL for a thing, or one fewer, is no news of the thing.
  const isEcho = (change: Change): boolean => {
    const substance = substanceOf(change.record!);
    if (change.change === 'changed') return told.has(newsOf(change));
    return held.has(substance) || (change.change === 'removed' && formerly.has(substance));
  };
  const records = page.pageState?.records?.filter((record) => !held.has(substanceOf(recordRow(record))));
  const dropsTheSame = page.droppedRecords && page.droppedRecords.fingerprint === original.droppedRecords?.fingerprint;
  return {
    ...page,
    dropped: dropsTheSame ? undefined : page.dropped,
    pageState: page.pageState && { ...page.pageState, records },
    changes: page.changes?.filter((change) => !change.record || !isEcho(change)),
  };
}

/** Returns outcomes less the records and changes that their canonical pages have in the same run. */
export function copyRemover(storage: Storage, { job, run }: RunRef): (pages: Outcome[]) => Promise<Outcome[]> {
  const { store } = storage;
  let identify: ReturnType<typeof createIdentity>;
  const recall = createRecall(storage, job);

  function originalIdOf(page: Outcome): string | undefined {
    const canonical = canonicalOf(page);
    const id = canonical && identify(canonical)?.id;
    return id && id !== identify(page.url)?.id ? id : undefined;
  }

  async function outcomeOf(id: string, latest: Place | undefined): Promise<Outcome | undefined> {
    let place = latest;
    while (place && parseInt(place.segment) > run) place = (await recall(id, place))?.previous;
    return place && parseInt(place.segment) === run ? recall(id, place) : undefined;
  }

  return async (pages) => {
    if (!pages.some(canonicalOf)) return pages;
    identify ??= createIdentity((await readSettings({ store }, job)).job);
    const ids = [...new Set(pages.flatMap((page) => originalIdOf(page) ?? []))];
    if (ids.length === 0) return pages;
    const items = await urlStore(store, job).read(ids);
    const originals = new Map<string | undefined, Outcome>();
    for (const [index, id] of ids.entries()) {
      const original = await outcomeOf(id, latestOutcomeOf(items[index]?.value));
      // Of two pages that name each other, neither may give way.
      if (original && !originalIdOf(original)) originals.set(id, original);
    }
    return pages.map((page) => {
      const original = originals.get(originalIdOf(page));
      return original ? subtract(page, original) : page;
    });
  };
}

/** While a run goes on, a page that has lost nothing to its canonical page may yet do so. */
export const undecidedOf = (pages: Outcome[], distinct: Outcome[]): Set<Outcome> =>
  new Set(pages.filter((page, index) => page === distinct[index] && canonicalOf(page)));
