/** `render: auto`: it renders samples of each kind of page, and all of a kind where the samples gain by it. */
import { LRUCache } from 'lru-cache';
import { type Answer, type Entry, entryOf, type Outcome, pageOf } from '../../../archive/outcome.ts';
import { keys } from '../../../backends/layout.ts';
import { read } from '../../../backends/table.ts';
import type { Job } from '../../../job/schema.ts';
import { createPipeline, type Document, type ModuleLoader, type Pipeline } from '../../../pipeline/index.ts';
import type { Fields } from '../../../pipeline/records.ts';
import { isEmptyShell } from '../../../document/shell.ts';
import { routeOf } from '../../../scope/url.ts';
import type { Turn } from '../../host/turn-state.ts';
import { schedule } from '../../visit/discovery.ts';
import { ownFailures } from '../completeness.ts';
import type { Choice, RenderedPage } from '../render.ts';
import { hasGained } from './gain.ts';
import { noSamples, noteSample, noteSkipped, type Samples, wantsBrowser } from './samples.ts';
import { type Traits, traitsOf } from './traits.ts';

const KNOWN_HOSTS = 2000;
const REMEMBERED_PAGES = 20_000;
const MOST_SKIPPED_OF_A_KIND = 300;

export function createAutoChoice(job: Job, modules: ModuleLoader): Choice {
  const hosts = new LRUCache<string, Samples>({ max: KNOWN_HOSTS });
  /** The pages that were read as served since their kind's last sample. */
  const skipped = new LRUCache<string, Entry[]>({ maxSize: REMEMBERED_PAGES, sizeCalculation: ({ length }) => length });
  /** The user's valves are left out, since they should see each page once. */
  let extractors: Promise<Pipeline> | undefined;

  async function recordsOf(page: Document): Promise<Fields[]> {
    if (job.extract.length === 0) return [];
    const { pageState } = await (
      await (extractors ??= createPipeline({ ...job, valves: [] }, { modules }))
    ).pass(page, undefined);
    return (pageState?.records ?? []).map(({ fields }) => fields);
  }

  async function samplesOf({ fetcher: { backend, session }, host }: Turn): Promise<Samples> {
    if (!hosts.has(host))
      hosts.set(host, (await read<Samples>(backend.store, keys.samples(session.ref.job, host))) ?? noSamples());
    return hosts.get(host)!;
  }

  function skip({ host }: Turn, samples: Samples, page: Entry, kind: string): void {
    noteSkipped(samples, kind);
    const others = skipped.get(`${host} ${kind}`) ?? [];
    skipped.set(`${host} ${kind}`, [...others.slice(-MOST_SKIPPED_OF_A_KIND), entryOf(page)]);
  }

  /** Returns the rendering, less its document if the page is as good without it. */
  async function judge(
    turn: Turn,
    page: Outcome,
    served: Document,
    traits: Traits,
    rendered: RenderedPage,
  ): Promise<RenderedPage> {
    const { fetcher, host } = turn;
    const { admission, backend, session } = fetcher;
    const isWanted = (url: string): boolean => {
      const target = admission.identify(url);
      return target !== undefined && target.id !== page.id && !admission.refusal(admission.step(page, target, 'L'));
    };
    if (!rendered.document) return rendered;
    const gained =
      rendered.location !== undefined ||
      (await hasGained(served, rendered.document, { isWanted, recordsOf, data: rendered.data }));
    if (!gained && ownFailures(page.url, rendered).length > 0) return rendered;
    const samples = await samplesOf(turn);
    if (noteSample(samples, traits, gained, session.ref.run))
      await backend.store.write([{ ...keys.samples(session.ref.job, host), value: samples }]);
    const passedOver = skipped.get(`${host} ${traits.kind}`) ?? [];
    skipped.delete(`${host} ${traits.kind}`);
    if (!gained) return { ...rendered, document: undefined, missing: [], isNeedless: true };
    for (const entry of passedOver) schedule(fetcher, { ...entry, again: 'succeeded' });
    return rendered;
  }

  return {
    async choose(turn, page, served, before, render) {
      const traits = traitsOf(served);
      if (!traits) return {};
      const { kind } = traits;
      const samples = await samplesOf(turn);
      const isWanted =
        wantsBrowser(samples, traits, turn.fetcher.session.ref.run) ||
        (before && pageOf(before)?.rendered) ||
        routeOf(page.url) ||
        (!samples.kinds[kind] && isEmptyShell(served));
      if (!isWanted) return (skip(turn, samples, page, kind), { kind });
      const rendered = await render();
      return rendered === 'later' ? rendered : { kind, rendered: await judge(turn, page, served, traits, rendered) };
    },
    async wantsAgain(turn, page, { kind }: Answer) {
      if (!kind) return false;
      const samples = await samplesOf(turn);
      if (wantsBrowser(samples, { kind, details: [] }, turn.fetcher.session.ref.run)) return true;
      skip(turn, samples, page, kind);
      return false;
    },
    close: async () => (await extractors)?.close(),
  };
}
