/** What the sections of a run's page are made from, whether it is served or saved. */
import type { Catalog } from '../../query/catalog/catalog.ts';
import type { Catalogs } from '../../query/catalog/catalogs.ts';
import type { RunStatus } from '../../report/status/run-status.ts';
import { externalLink, shortUrl } from '../html/elements.ts';
import { type Html, markup } from '../html/markup.ts';
import type { Slowly } from '../server/slow-work.ts';
import type { Source } from '../stored/lookup.ts';
import { inPageWords } from './page-words.ts';
import { type Parameters, withParameters } from './paths.ts';

/** The address of a served page. */
export interface Address {
  path: string;
  parameters: Record<string, string>;
}

export interface Served extends Address {
  /** The path that the run's views lie under. */
  base: string;
  /** Empty for the overview. */
  view: string;
  latestRun: number;
  catalogs: Catalogs;
  /** By job: how far its full text is indexed, while that goes on. */
  indexing: Map<string, string>;
  /** Aborts when the server closes. */
  closing: AbortSignal;
  slowly: Slowly;
  /** The secret in the addresses of the job's stored content. */
  grant: string;
}

export interface Context extends Source {
  status: RunStatus;
  catalog: Catalog;
  /** The catalog holds all that the run has so far. */
  isWhole: boolean;
  query: string;
  served?: Served;
}

export type ServedContext = Context & { served: Served };

export const viewPath = ({ base }: Served, view: string, parameters: Parameters = {}): string =>
  withParameters(view ? `${base}/${view}` : base, parameters);

/** The same page with some parameters changed. */
export const changedPath = ({ path, parameters }: Address, changes: Parameters): string =>
  withParameters(path, { ...parameters, ...changes });

/** A saved report has no controls to name, so it keeps the commands. */
export const worded = ({ served }: Context, text: string): string => (served ? inPageWords(text) : text);

/** Leads to the URL's own view, or from a saved report to the site. */
export const urlLink = ({ served }: Context, url: string, label = shortUrl(url)): Html =>
  served ? markup`<a href="${viewPath(served, 'url', { url })}">${label}</a>` : externalLink(url, label);
