/** Names what a stored page gives, without reading it, so that the index converts only the pages that changed. */
import { hash } from 'node:crypto';
import { isSeed, type Outcome } from '../../archive/outcome.ts';
import { createRecall } from '../../archive/recall.ts';
import { isSetAside } from '../../exports/corpus/pages.ts';
import type { SignedPage } from '../../exports/corpus/signs.ts';
import { versionOf } from '../../exports/corpus/versions.ts';
import type { Job } from '../../job/schema.ts';
import { VERSIONS } from '../../pipeline/versions.ts';
import type { RunReader } from '../../reader/run-reader.ts';
import { recordText } from './content.ts';

export interface PageVersion {
  id: string;
  url: string;
  /** Changes whenever what is indexed of the page would. */
  version: string;
  title: string;
  records: string;
  /** What the crawl adds to the signs of its text. */
  standing: Pick<SignedPage, 'url' | 'isSeed' | 'records'>;
}

const digestOf = (value: unknown): string => hash('sha1', JSON.stringify(value), 'base64url');

/** Names all that decides which text a stored page gives. */
export const readingOf = ({ extract }: Job): string =>
  digestOf([VERSIONS.article, extract.filter(({ type }) => type === 'article')]);

/** The pages of each of a reader's commits. */
export async function* pageVersions(reader: RunReader, job: Job): AsyncGenerator<PageVersion[]> {
  const recall = createRecall(reader.storage, reader.job);
  const reading = readingOf(job);
  async function pageOf(outcome: Outcome): Promise<PageVersion> {
    const { id, url, pageState } = outcome;
    const stored = isSetAside(outcome) ? undefined : await versionOf(recall, outcome);
    const answer = typeof stored === 'object' ? stored.answer : undefined;
    const all = answer ? (pageState?.records ?? []) : [];
    const [records, own] = [recordText(all), recordText(all.filter(({ type }) => type !== 'article'))];
    const standing = { url, isSeed: isSeed(outcome), ...(own && { records: digestOf(own) }) };
    const version = digestOf([reading, standing, answer && (answer.rendered ?? answer).digest, records]);
    return { id, url, version, title: answer?.title ?? '', records, standing };
  }

  for (const commit of reader.commits) {
    const pages: PageVersion[] = [];
    for (const outcome of await reader.pagesOf(commit)) pages.push(await pageOf(outcome));
    yield pages;
  }
}
