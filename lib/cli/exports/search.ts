import { damageWarnings } from '../../archive/damage.ts';
import { describeLeftOut } from '../../exports/corpus/left-out.ts';
import { placeOf, searchRun } from '../../operations/search.ts';
import { figure } from '../../wording.ts';
import { type RunFlags, withRun } from '../job-run.ts';
import { counted, print, say, showLive, showProgress } from '../output.ts';

export const run = (flags: RunFlags & { limit?: number }, name: string, words: string[]): Promise<void> =>
  withRun(flags, name, async (backend, run) => {
    // An index that is up to date reads no file, and may still lack the pages of one.
    for (const warning of await damageWarnings(backend.blobs, run)) say(`Warning: ${warning}`);
    const { hits, total, isPartial, leftOut } = await searchRun(backend, run, words.join(' '), {
      limit: flags.limit,
      onProgress: showProgress('Indexed', 'new or changed page'),
    });
    if (process.stderr.isTTY) showLive('');
    if (isPartial) say('No page has all of these words. These pages have some of them.');
    for (const hit of hits) {
      const lines = [placeOf(hit).replace(/\s+/g, ' ') || '(no title)', `  ${hit.link}`, `  ${hit.snippet}`, ''];
      await print(flags, hit, lines.join('\n'));
    }
    if (total === 0) say(`No page of run ${run.run} of ${name} matches.`);
    else if (total > hits.length)
      say(`These are the best ${figure(hits.length)} of ${counted(total, 'page')}. --limit shows more.`);
    if (describeLeftOut(leftOut)) say(describeLeftOut(leftOut));
  });
