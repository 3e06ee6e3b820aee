/** `render: auto`: it renders samples of each kind of page, and all of a kind where the samples gain by it. */
import { LRUCache } from 'lru-cache';
import { type Answer, type Entry, entryOf, type Outcome, pageOf } from '../../../archive/outcome.ts';
import type { Job } from '../../../job/schema.ts';
import { createPipeline, type Document, type ModuleLoader, type Pipeline } from '../../../pipeline/index.ts';
import type { Fields } from '../../../pipeline/records.ts';
import { isEmptyShell } from '../../../document/shell.ts';
import { routeOf } from '../../../scope/url.ts';
import { ownFailures } from '../completeness.ts';
import type { Choice, RenderedPage } from '../types.ts';
import { hasGained } from './gain.ts';
import { noteSample, noteSkipped, type Samples, wantsBrowser } from './samples.ts';
import { type Traits, traitsOf } from './traits.ts';

/** What `auto` needs of a crawl. */
export interface Sampling {
  run: number;
  samplesOf(host: string): Promise<Samples>;
  save(host: string, samples: Samples): Promise<void>;
  /** Whether the crawl would follow a link of a page to another page. */
  isFollowed(page: Entry, url: string): boolean;
  fetchAgain(page: Entry): void;
}

const REMEMBERED_PAGES = 20_000;
const MOST_SKIPPED_OF_A_KIND = 300;

export function createAutoChoice(job: Job, modules: ModuleLoader, sampling: Sampling): Choice {
  const { run, samplesOf } = sampling;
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

  function skip(host: string, samples: Samples, page: Entry, kind: string): void {
    noteSkipped(samples, kind);
    const others = skipped.get(`${host} ${kind}`) ?? [];
    skipped.set(`${host} ${kind}`, [...others.slice(-MOST_SKIPPED_OF_A_KIND), entryOf(page)]);
  }

  /** Returns the rendering, less its document if the page is as good without it. */
  async function judge(
    host: string,
    page: Outcome,
    served: Document,
    traits: Traits,
    rendered: RenderedPage,
  ): Promise<RenderedPage> {
    const isWanted = (url: string): boolean => sampling.isFollowed(page, url);
    if (!rendered.document) return rendered;
    const gained =
      rendered.location !== undefined ||
      rendered.streamNotes !== undefined ||
      (await hasGained(served, rendered.document, { isWanted, recordsOf, data: rendered.data }));
    if (!gained && ownFailures(page.url, rendered).length > 0) return rendered;
    const samples = await samplesOf(host);
    if (noteSample(samples, traits, gained, run)) await sampling.save(host, samples);
    const passedOver = skipped.get(`${host} ${traits.kind}`) ?? [];
    skipped.delete(`${host} ${traits.kind}`);
    if (!gained) return { ...rendered, document: undefined, missing: [], isNeedless: true };
    for (const entry of passedOver) sampling.fetchAgain(entry);
    return rendered;
  }

  return {
    async choose({ name: host }, page, served, before, render) {
      const traits = traitsOf(served);
      if (!traits) return {};
      const { kind } = traits;
      const samples = await samplesOf(host);
      const isWanted =
        wantsBrowser(samples, traits, run) ||
        (before && pageOf(before)?.rendered) ||
        routeOf(page.url) ||
        (!samples.kinds[kind] && isEmptyShell(served));
      if (!isWanted) return (skip(host, samples, page, kind), { kind });
      const rendered = await render();
      return rendered === 'later' ? rendered : { kind, rendered: await judge(host, page, served, traits, rendered) };
    },
    async wantsAgain({ name: host }, page, { kind }: Answer) {
      if (!kind) return false;
      const samples = await samplesOf(host);
      if (wantsBrowser(samples, { kind, details: [] }, run)) return true;
      skip(host, samples, page, kind);
      return false;
    },
    close: async () => (await extractors)?.close(),
  };
}
