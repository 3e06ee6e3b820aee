/** The seeds from which a crawl would come to an archive's pages again. */
import { NOWHERE } from '../frontier/admission.ts';
import type { Job } from '../job/schema.ts';
import { actionOf } from '../scope/actions.ts';
import { createScope, rootKey } from '../scope/scope.ts';
import { createIdentity } from '../scope/url.ts';
import type { Survey } from './survey.ts';

/** The archive's own seeds first, and then the pages nearest to the top of their sites. */
const CANDIDATES = `CREATE TABLE file.candidates AS SELECT url, isSeed, isHtml AND coalesce(status, 200) IN (200, 304) AND NOT isEmbed AS isPage
  FROM captures WHERE isCurrent ORDER BY isSeed DESC, isPage DESC, isEmbed, length(url) - length(replace(url, '/', '')), seq`;

/** Takes each page that lies under no seed so far. `isRoot` knows the job's present seeds. An archive without a page gets its first URL. */
export function seedsFor({ table }: Survey, job: Job, isRoot: (key: string) => boolean, hasSeeds: boolean): string[] {
  const [keys, seeds, identify] = [new Set<string>(), [] as string[], createIdentity(job)];
  const scope = createScope(job, (key) => keys.has(key) || isRoot(key), Date.now());
  table.exec(CANDIDATES);
  type Row = { at: number; url: string; isSeed: number; isPage: number };
  const after = (at: number): Row[] =>
    table.rows<Row>('SELECT rowid AS at, * FROM candidates WHERE rowid > ? LIMIT 1000', at);
  for (let rows = after(0); rows.length > 0; rows = after(rows.at(-1)!.at))
    for (const { url, isSeed, isPage } of rows) {
      const isOutside = (): boolean =>
        !actionOf(url) && scope(identify(url)!, { root: NOWHERE, path: 'L' })?.kind === 'outside';
      if (!isSeed && (hasSeeds || seeds.length > 0) && !(isPage && isOutside())) continue;
      seeds.push(url);
      keys.add(rootKey(url, job.scope.mode));
    }
  return seeds;
}
