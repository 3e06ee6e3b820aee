import type { RequestTemplate } from '../job/request.ts';

/** A line of a job's seed list. */
export interface Seed {
  url: string;
  request?: RequestTemplate;
  /** The revision that listed it. A running crawl loads those that are newer than it has seen. */
  since?: number;
  /** The job's definition names it, so it leaves the list when it leaves the definition. */
  defined?: true;
  /** An operator removed it. The line stays so that the definition does not bring it back. */
  removed?: true;
  /** Where it was found, if not in the definition. */
  source?: string;
  /** A crawled page named it, so it is not trusted as the user's own seeds are. Its source is that page. */
  linked?: true;
  /** The definition's seed in whose place an operator put it. */
  replaces?: string;
}
