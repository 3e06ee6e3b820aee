/** The versions of our own readers, which tell an improvement of ours from a change of the site's. */
import type { Job } from '../job/schema.ts';

type ReaderName = 'links' | 'product' | 'article' | 'selectors' | 'json' | 'schema' | 'table';

/** A stored format. A reader that is left out is at version 1, as is every reader of a page that has no versions. */
export type ReaderVersions = Partial<Record<ReaderName, number>>;

/**
 * Raise a number whenever that reader may give something else for the same page, a new field included. Fields with
 * `as` use the product extractor's price parser and the article extractor's Markdown, and `schema` its readers of markup.
 */
export const VERSIONS: Required<ReaderVersions> = {
  links: 5,
  product: 4,
  article: 5,
  selectors: 7,
  json: 1,
  schema: 1,
  table: 2,
};

/** Returns whether a reader that the job uses has changed since a page was read. */
export function isOutdated(stored: ReaderVersions | undefined, { extract }: Pick<Job, 'extract'>): boolean {
  const differs = (reader: ReaderName): boolean => (stored?.[reader] ?? 1) !== VERSIONS[reader];
  return differs('links') || extract.some(({ type }) => type !== 'module' && differs(type));
}
