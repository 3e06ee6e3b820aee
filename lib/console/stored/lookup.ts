/** What a run has stored under a URL. */
import { type RunOutcome, outcomesOfUrl } from '../../reader/url-history.ts';
import { pageOf } from '../../archive/outcome.ts';
import type { Backend } from '../../backends/ports.ts';
import { latestOutcomeOf } from '../../frontier/url-state.ts';
import { stateOfUrl } from '../../frontier/rekey.ts';
import type { Job } from '../../job/schema.ts';
import type { Run } from '../../run/run.ts';

export interface Source {
  backend: Backend;
  run: Run;
  job: Job;
}

export const MOST_REDIRECTS = 10;

/** What each of the job's runs made of a URL, newest first. */
export async function* sightingsAt({ backend, run }: Source, url: string): AsyncGenerator<RunOutcome> {
  const state = await stateOfUrl(backend.store, run.job, url);
  if (state) yield* outcomesOfUrl(backend, run.job, state.id, latestOutcomeOf(state));
}

/** The latest entry up to the run that has a page, at the end of its redirects. */
export async function storedAt(
  source: Source,
  url: string,
  redirects = MOST_REDIRECTS,
): Promise<RunOutcome | undefined> {
  for await (const entry of sightingsAt(source, url)) {
    const page = entry.run <= source.run.run ? pageOf(entry.outcome) : undefined;
    if (!page) continue;
    return (page.location && redirects > 0 && (await storedAt(source, page.location, redirects - 1))) || entry;
  }
  return undefined;
}
