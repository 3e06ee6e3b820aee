/** An edit of a job may change which URLs are one page. The URLs' items then move to their new ids. */
import { type Entry, entryOf } from '../archive/outcome.ts';
import { blockUnder } from '../archive/recall.ts';
import type { Store } from '../backends/ports.ts';
import { createIdentity, type Target, withRequest } from '../scope/url.ts';
import { readSettings } from '../seeds/settings.ts';
import { isWaiting, latestOutcomeOf, type UrlState } from './url-state.ts';
import { urlStore } from './url-store.ts';

/** The state under its new id. A URL that waits in this run is one that the run has yet to claim there. */
export function rekeyed(state: UrlState, id: string, run: number): UrlState {
  const [outcome, before] = [blockUnder(state.id, state.outcome), blockUnder(state.id, state.before)];
  return state.run === run && isWaiting(state)
    ? { ...entryOf(state), id, run: run - 1, foundBy: state.foundBy, step: 0, before }
    : { ...state, id, outcome, before };
}

/** The latest run counts most, and in one run a page counts more than a redirect or a failure. */
function weightOf(state: UrlState): number {
  const { code = 0 } = state.result ?? {};
  return 2 * parseInt(latestOutcomeOf(state)?.segment ?? '0') + Number(!state.outcome || code === 200 || code === 304);
}

/** Of URLs that have become one page, one gives it its past. What this run has claimed stays as it is. */
export const supersedes = (moved: UrlState, held: UrlState | undefined, run: number): boolean =>
  !held || (held.run !== run && weightOf(moved) > weightOf(held));

/** A URL's state. Until a run has loaded such an edit, that is still under a former id. */
export async function stateOfUrl(
  store: Store,
  job: string,
  url: string,
  { request, card }: Pick<Entry, 'request' | 'card'> = {},
): Promise<UrlState | undefined> {
  const settings = await readSettings({ store }, job);
  const identify = createIdentity(settings.job);
  const target = identify(url);
  if (!target) return undefined;
  const idOf = (plain: Target): string => withRequest(plain, request, card).id;
  const former = (settings.identity?.former ?? []).map((identity) => idOf(createIdentity(identity)(url)!));
  const [own, ...others] = await urlStore(store, job).read([idOf(target), ...former]);
  return (own ?? others.find((item) => item && identify(item.value.url)?.id === target.id))?.value;
}
