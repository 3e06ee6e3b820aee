import { isGuess, isSeed, type Outcome } from '../../archive/outcome.ts';
import { MAX_READ_BYTES } from '../../fetch/body/body.ts';
import { withMemory } from '../../fetch/body/budget.ts';
import type { Response } from '../../fetch/exchange.ts';
import { isSignedIn } from '../../job/needs.ts';
import type { Job } from '../../job/schema.ts';
import { actionOf } from '../../scope/actions.ts';
import type { Reading } from './capture.ts';
import { withNotes } from './outcomes.ts';

const isXmlSeed = (page: Outcome, { type }: Response): boolean =>
  isSeed(page) && (/^(text|application)\/((rss|atom)\+)?xml$/.test(type) || page.url.endsWith('.xml.gz'));

/** Adds the URLs of a sitemap, or of a seed that is itself a sitemap or a feed. Any other reading stays as it is. */
export async function readSitemapIn(job: Job, reading: Reading, response: Response): Promise<Reading> {
  const { outcome } = reading;
  if (response.status !== 200 || (outcome.kind !== 'sitemap' && !isXmlSeed(outcome, response))) return reading;
  const { readSitemap } = await import('../../pipeline/links/sitemap.ts');
  const { body } = response;
  const sitemap = await withMemory([body.size], () => readSitemap(body.bytes(0, MAX_READ_BYTES), outcome.url));
  if (!outcome.kind) return { ...reading, sitemap };

  // Its URLs are not kept, but for those that `check` may have to name.
  const own = isSignedIn(job) ? { ...outcome, links: sitemap.pages.filter((page) => actionOf(page)) } : outcome;
  const isBad = sitemap.problem && !(isGuess(outcome) && sitemap.pages.length === 0);
  return { outcome: isBad ? withNotes({ ...own, reason: sitemap.problem }, 'bad-sitemap') : own, sitemap };
}
