import type { Backend } from '../../backends/ports.ts';
import { findBrowser } from '../../browser/chrome/executable.ts';
import { GossamerError } from '../../errors.ts';
import { usesBrowser } from '../../job/needs.ts';
import type { Job } from '../../job/schema.ts';

/** Refuses a job that renders where there is no browser, before anything is fetched. */
export function checkBrowser({ capabilities: { browser } }: Backend, job: Job): void {
  if (!usesBrowser(job)) return;
  if (browser === 'own') findBrowser();
  if (browser !== 'none') return;
  throw new GossamerError(
    'USAGE',
    `${job.name} renders its pages, and this stack has no browser. Deploy it with -c browser=true, or the construct's browser prop.`,
  );
}
