/** What a run has stored under a URL. */
import { type Answer, pageOf } from '../../archive/outcome.ts';
import type { Backend } from '../../backends/ports.ts';
import type { Job } from '../../job/schema.ts';
import { type RunOutcome, urlHistory } from '../../reader/url-history.ts';
import type { Run } from '../../run/run.ts';

export interface Source {
  backend: Backend;
  run: Run;
  job: Job;
}

export const MOST_REDIRECTS = 10;

/** The latest entry up to the run that has a page that is wanted, at the end of its redirects. */
export async function storedAt(
  source: Source,
  url: string,
  isWanted: (page: Answer) => boolean = () => true,
  redirects = MOST_REDIRECTS,
): Promise<RunOutcome | undefined> {
  for await (const entry of urlHistory(source.backend, source.run.job, url)) {
    const page = entry.run <= source.run.run ? pageOf(entry.outcome) : undefined;
    if (!page || !isWanted(page)) continue;
    return (
      (page.location && redirects > 0 && (await storedAt(source, page.location, isWanted, redirects - 1))) || entry
    );
  }
  return undefined;
}
