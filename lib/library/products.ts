import type { Where } from '../backends/open.ts';
import { openRun } from '../controller/jobs/jobs.ts';
import type { HistoryRow } from '../report/inspect/history.ts';
import { compareJobs, type PriceComparison } from '../report/products/compare.ts';
import { pageHistory, productHistory } from '../report/products/history.ts';
import { shareBackend } from './shared-backend.ts';

/** Each product's offers across the shops of one job or several. */
export const compare = (jobs: string | string[], where: Where = {}): Promise<PriceComparison> =>
  shareBackend(where).use(async (backend) => {
    const runs = [jobs].flat().map(async (name) => openRun(backend, name));
    return compareJobs(backend, await Promise.all(runs));
  });

/** What each run made of a page's records, or of the product with a GTIN, SKU or MPN. It is empty if there is none. */
export const history = (job: string, urlOrIdentifier: string, where: Where = {}): Promise<HistoryRow[]> =>
  shareBackend(where).use(async (backend) => {
    const run = await openRun(backend, job);
    return (/^https?:\/\//i.test(urlOrIdentifier) ? pageHistory : productHistory)(backend, run, urlOrIdentifier);
  });
