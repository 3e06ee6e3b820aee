/** What a job needs of the engine. It stands apart from the schemas, which a fetcher need not load. */
import type { RenderSettings } from './render.ts';
import type { Job } from './schema.ts';
import type { SinkConfig } from './sink-schema.ts';

/** Whether a job may need a browser. */
export const usesBrowser = ({ render }: { render?: RenderSettings }): boolean =>
  render !== undefined && render.when !== 'never';

/** Whether a site may know the crawl by an account. Any header but the usual ones may be a key. */
export const isSignedIn = ({ login, fetch }: Partial<Pick<Job, 'login' | 'fetch'>>): boolean =>
  Boolean(login ?? fetch?.cookies ?? fetch?.auth.length) ||
  Object.keys(fetch?.headers ?? {}).some((name) => !/^(?:accept.*|user-agent|from|referer)$/i.test(name));

/** An index is sent the records of a job that makes some, and otherwise its pages. */
export const getsPages = ({ type, when }: SinkConfig, job: { extract: unknown[] }): boolean =>
  type === 'opensearch' && !when && job.extract.length === 0;
