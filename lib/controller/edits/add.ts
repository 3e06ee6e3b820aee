import type { Entry } from '../../archive/outcome.ts';
import type { Backend } from '../../backends/ports.ts';
import { slices } from '../../collections.ts';
import { addCandidate } from '../../run/draft.ts';
import type { Run } from '../../run/run.ts';
import { type Candidate, isWaiting, type UrlState } from '../../frontier/url-state.ts';
import { urlStore } from '../../frontier/url-store.ts';
import { readSettings } from '../../seeds/settings.ts';
import { admissionOf, inOpenRun, URLS_A_COMMIT } from './session.ts';

export type Addition = { url: string } & (
  | { result: 'queued' }
  /** The run had met it: it is `waiting`, or has one of the dispositions. */
  | { result: 'seen'; state: string }
  | { result: 'refused'; rule: string }
);

export interface AddOptions extends Pick<Entry, 'precedence' | 'notBefore'> {
  /** Also queue those that have failed or been disregarded. They keep their precedence, and take no date. */
  force?: boolean;
}

const stateNameOf = (state: UrlState): string => (isWaiting(state) ? 'waiting' : state.result!.disposition);

/** Queues URLs beside whatever is fetching. Scope is measured from each, as from a seed, for this run. */
export async function addUrls(
  backend: Backend,
  run: Run,
  urls: string[],
  options: AddOptions = {},
): Promise<Addition[]> {
  const { precedence, force } = options;
  const notBefore = (options.notBefore ?? 0) > backend.clock.now() ? options.notBefore : undefined;
  const settings = await readSettings(backend, run.job);
  const admission = await admissionOf(backend, run, settings);
  const entries = urls.map((url) => admission.start(admission.identify(url)!));
  const items = await urlStore(backend.store, run.job).read(entries.map(({ id }) => id));
  const fresh = new Map<string, Candidate>();
  const additions = entries.map((entry, index): Addition => {
    const { id, url } = entry;
    const known = items[index]?.value;
    const state = fresh.has(id) ? 'waiting' : known?.run === run.run ? stateNameOf(known) : undefined;
    const again = force && (state === 'failed' || state === 'disregarded') ? state : undefined;
    if (state && !again) return { url, result: 'seen', state };
    const refusal = admission.refusal(entry);
    if (refusal) return { url, result: 'refused', rule: refusal.rule };
    fresh.set(id, again ? { ...entry, again } : { ...entry, precedence: precedence ?? entry.precedence, notBefore });
    return { url, result: 'queued' };
  });
  if (fresh.size === 0) return additions;

  await inOpenRun(backend, run, 'add', async (session) => {
    for (const some of slices([...fresh.values()], URLS_A_COMMIT)) {
      const draft = session.draft(settings.job);
      for (const entry of some) addCandidate(draft, entry);
      await session.commit(draft, settings.job);
    }
  });
  return additions;
}
