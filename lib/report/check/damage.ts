/** Reads every stored byte that a run leans on, and lists the URLs whose bytes are damaged. */
import { placesOf } from '../../archive/bodies.ts';
import type { Commit, Storage } from '../../archive/commits.ts';
import { damagedFiles, forgetDamage, watchDamage } from '../../archive/damage.ts';
import type { Place } from '../../archive/outcome.ts';
import type { RunRef } from '../../backends/ports.ts';
import { piecesOf } from '../../exports/web-archive.ts';
import { urlsIn } from '../../frontier/damaged-urls.ts';
import { openReader, type RunReader } from '../../reader/run-reader.ts';
import { byPlace, readIntact } from '../../reader/stored.ts';

interface StoredUrl {
  url: string;
  place: Place;
}

/** What a WARC export takes, and the earlier pages that stand in for those that the run did not get. */
async function lostIn(reader: RunReader, commit: Commit): Promise<Set<StoredUrl>> {
  const outcomes = await reader.pagesOf(commit);
  const stored = [
    ...(await piecesOf(reader, commit)).map(({ entry, place }) => ({
      url: entry.url.replace(/^urn:\w+:/, ''),
      place,
    })),
    ...outcomes.flatMap(({ url, earlier }) => placesOf(earlier).map((place) => ({ url, place }))),
  ];
  const lost = new Set(stored);
  for await (const [intact] of readIntact(reader, stored.sort(byPlace))) lost.delete(intact);
  return lost;
}

/** Gives the reason by the URL. A file of the run that has been put back from a backup no longer counts as damaged. */
export async function damagedUrls(source: Storage, ref: RunRef): Promise<Map<string, string>> {
  const { storage, found } = watchDamage(source);
  const reader = await openReader(storage, ref);
  const damageTo = (segment: string, kind: string) =>
    [...found.values()].find((damage) => damage.segment === segment && damage.kind === kind);
  const reasons = new Map<string, string>();
  const add = (url: string, segment: string, kind: string): void => {
    const { file, fault } = damageTo(segment, kind)!;
    reasons.set(url, `${file} is damaged: ${fault}`);
  };
  const known = await damagedFiles(storage.blobs, ref.job);
  for (const commit of reader.commits)
    for (const { url, place } of await lostIn(reader, commit)) add(url, place.segment, 'warc');
  const indexes = new Set([...found.values()].filter(({ kind }) => kind === 'index').map(({ segment }) => segment));
  for await (const [{ url }, segment] of urlsIn(storage.store, ref.job, indexes)) add(url, segment, 'index');
  const mended = known.filter(({ segment, kind }) => parseInt(segment) === ref.run && !damageTo(segment, kind));
  await forgetDamage(storage.blobs, ref.job, mended).catch(() => undefined);
  return reasons;
}
