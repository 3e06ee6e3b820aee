/** A POST and a card's page have ids that their URL alone does not give, so they are searched for. */
import type { Store } from '../backends/ports.ts';
import type { Job } from '../job/schema.ts';
import { createIdentity } from '../scope/url.ts';
import { readSettings } from '../seeds/settings.ts';
import { stateOfUrl } from './rekey.ts';
import { lastRunOf, type UrlState } from './url-state.ts';
import { urlStore } from './url-store.ts';

const followsCards = ({ extract }: Job): boolean => extract.some((config) => 'follow' in config && config.follow);
const mayPost = ({ seeds, valves }: Job): boolean =>
  valves.length > 0 || seeds.some((seed) => typeof seed !== 'string');

const pageNumberOf = ({ after, path }: UrlState): number => after?.pages ?? path.length;

/** The states of all that a job has asked of a URL. The latest run's come first, and among them a list's first page. */
export async function statesOfUrl(store: Store, job: string, url: string): Promise<UrlState[]> {
  const [own, settings] = [await stateOfUrl(store, job, url), await readSettings({ store }, job)];
  const identify = createIdentity(settings.job);
  const id = identify(url)?.id;
  const isAsked = ({ card, request, url }: UrlState): boolean =>
    (card ?? request?.body) !== undefined && identify(url)?.id === id;
  const states: UrlState[] = [];
  if (id && (followsCards(settings.job) || (!own && mayPost(settings.job))))
    for await (const some of urlStore(store, job).scan(isAsked)) states.push(...some);
  states.sort((a, b) => pageNumberOf(a) - pageNumberOf(b));
  return [...states, ...(own ? [own] : [])].sort((a, b) => lastRunOf(b) - lastRunOf(a));
}
