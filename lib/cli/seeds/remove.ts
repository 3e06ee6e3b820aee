import { reviseJob } from '../../controller/jobs/jobs.ts';
import { withRemoved } from '../../seeds/edits.ts';
import { seedIdentity } from '../../seeds/settings.ts';
import type { Flags } from '../command.ts';
import { counted } from '../output.ts';
import { changeSeeds, urlsOf } from './changing.ts';

export function run(flags: Flags, name: string, written: string[]): Promise<void> {
  const urls = urlsOf(written);
  return changeSeeds(flags, name, async (backend, id) => {
    const settings = await reviseJob(backend, id, { seeds: (list, job) => withRemoved(job, list, urls) });
    const removed = new Set(urls.map((url) => seedIdentity(settings.job)(url))).size;
    return { settings, figures: { removed }, text: `Removed ${counted(removed, 'seed')}.` };
  });
}
