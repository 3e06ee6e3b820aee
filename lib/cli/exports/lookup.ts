import type { Backend } from '../../backends/ports.ts';
import { openRun } from '../../controller/jobs/jobs.ts';
import { GossamerError } from '../../errors.ts';
import { stateOfUrl } from '../../frontier/rekey.ts';
import { latestOutcomeOf } from '../../frontier/url-state.ts';
import { outcomesOfUrl, type RunOutcome } from '../../reader/url-history.ts';
import { parseWebUrl } from '../../scope/url.ts';
import { type Flags, suggestion } from '../command.ts';

/** What each run made of a URL, newest first. It refuses a URL that no run has dealt with. */
export async function lookUp(
  backend: Backend,
  flags: Flags,
  name: string,
  url: string,
): Promise<AsyncIterable<RunOutcome>> {
  const { job } = await openRun(backend, name);
  if (!parseWebUrl(url)) throw new GossamerError('USAGE', `"${url}" is not an http or https URL.`);
  const state = await stateOfUrl(backend.store, job, url);
  const latest = latestOutcomeOf(state);
  if (latest) return outcomesOfUrl(backend, job, state!.id, latest);
  const what = state ? `${url} is waiting to be fetched` : `${name} has not fetched ${url}`;
  throw new GossamerError('NOT_FOUND', `${what}. For more: ${suggestion(flags, 'why', name, url)}`);
}
