import { revise } from '../../seeds/revise.ts';
import type { FinishTask } from './task.ts';

/** The hosts that a discovery job's pages led to become seeds, so later runs visit them whatever links to them then. */
export const storeFoundHosts: FinishTask = async ({ backend, run, settings }) => {
  if (!settings.job.discover) return true;
  const { subdomainsOf } = await import('../../report/inspect/subdomains.ts');
  const found = (await subdomainsOf(backend, run.job, settings, run.run)).filter(({ linked }) => linked);
  if (found.length === 0) return true;
  await revise(backend, run.job, {
    async *seeds(list) {
      yield* list();
      for (const { url, firstSeen } of found) yield { url, source: firstSeen, linked: true };
    },
  });
  return true;
};
