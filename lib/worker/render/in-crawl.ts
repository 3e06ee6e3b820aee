/** A crawl's renderer. It keeps its samples in the table, and pauses the run if the browser does not start. */
import { LRUCache } from 'lru-cache';
import { keys } from '../../backends/layout.ts';
import type { Backend, RunRef } from '../../backends/ports.ts';
import { read } from '../../backends/table.ts';
import { wakeController } from '../../run/run.ts';
import { schedule, type Scheduler } from '../visit/discovery.ts';
import { noSamples, type Samples } from './auto/samples.ts';
import { openPageRenderer, type PageRenderer, type RenderServices } from './render.ts';

const KNOWN_HOSTS = 2000;

export function openCrawlRenderer(
  backend: Backend,
  ref: RunRef,
  scheduler: Scheduler,
  services: Pick<RenderServices, 'modules' | 'storageFor'>,
): PageRenderer {
  const { job, admission } = scheduler;
  const hosts = new LRUCache<string, Samples>({ max: KNOWN_HOSTS });
  return openPageRenderer(job, {
    ...services,
    sampling: {
      run: ref.run,
      async samplesOf(host) {
        if (!hosts.has(host))
          hosts.set(host, (await read<Samples>(backend.store, keys.samples(ref.job, host))) ?? noSamples());
        return hosts.get(host)!;
      },
      save: async (host, value) => void (await backend.store.write([{ ...keys.samples(ref.job, host), value }])),
      isFollowed(page, url) {
        const target = admission.identify(url);
        return target !== undefined && target.id !== page.id && !admission.refusal(admission.step(page, target, 'L'));
      },
      fetchAgain: (page) => schedule(scheduler, { ...page, again: 'succeeded' }),
    },
    async onNoBrowser({ message: reason }) {
      await wakeController(backend, ref, (run) => (run.asked === 'run' ? { ...run, asked: 'pause', reason } : run));
    },
  });
}
