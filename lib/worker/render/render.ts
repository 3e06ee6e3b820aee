/** Passes a fetched page through the browser, where the job asks for that. */
import { LRUCache } from 'lru-cache';
import type { Outcome, StoredPart } from '../../archive/outcome.ts';
import { renderedDocument } from '../../document/rendered-document.ts';
import type { PageStorage } from '../../browser/load/load.ts';
import type { Renderer, Rendering } from '../../browser/renderer.ts';
import { GossamerError } from '../../errors.ts';
import { renderSettingsOf } from '../../job/render.ts';
import type { Job } from '../../job/schema.ts';
import type { Document, ModuleLoader } from '../../pipeline/index.ts';
import { anyOf } from '../../pipeline/matching.ts';
import type { OpenHost } from '../host/host.ts';
import { redactRendering } from '../login/redact-rendering.ts';
import { createAutoChoice, type Sampling } from './auto/index.ts';
import { ownFailures } from './completeness.ts';
import { networkOf } from './network.ts';
import type { Choice, RenderedPage, RenderResult } from './types.ts';

export interface PageRenderer extends Pick<Choice, 'wantsAgain' | 'close'> {
  render(host: OpenHost, page: Outcome, served: Document, before: Outcome | undefined): Promise<RenderResult | 'later'>;
}

/** What the renderer's owner hands in. */
export interface RenderServices {
  modules: ModuleLoader;
  sampling: Sampling;
  /** What a page's storage starts with. */
  storageFor?(url: string): PageStorage | undefined;
  /** A browser that does not start would fail every page alike. */
  onNoBrowser(error: GossamerError): Promise<void>;
}

/** A page that crashes its tab by itself does so each time, at a cost. */
const MOST_CRASH_RETRIES = 2;

const ALWAYS: Choice = {
  async choose(_host, _page, _served, _before, render) {
    const rendered = await render();
    return rendered === 'later' ? rendered : { rendered };
  },
  wantsAgain: async () => false,
  close: async () => {},
};

/** The browser is started, and its driver loaded, for the first page that needs it. */
export function openPageRenderer(
  job: Job,
  { modules, sampling, storageFor, onNoBrowser }: RenderServices,
): PageRenderer {
  const { when, match } = renderSettingsOf(job);
  const matches = anyOf(match);
  const choice = when === 'auto' ? createAutoChoice(job, modules, sampling) : ALWAYS;
  let opening: Promise<Renderer> | undefined;

  /** Parts that failed in every attempt at a page. They are no reason to try other pages again. */
  const broken = new LRUCache<string, true>({ max: 10_000 });

  function retryReasonOf({ url, attempt = 1 }: Outcome, rendering: Rendering): string | undefined {
    const { retries } = job.politeness;
    if (rendering.notes.includes('render-crash'))
      return attempt <= Math.min(retries, MOST_CRASH_RETRIES) ? rendering.problem : undefined;
    const failures = ownFailures(url, rendering).filter((part) => !broken.has(part));
    if (attempt > retries) for (const part of failures) broken.set(part, true);
    const part = attempt <= retries && failures.length > 0 && rendering.missing.find(({ essential }) => essential);
    return part ? `${part.url}: ${part.reason}` : undefined;
  }

  /** A page that gets a shared file from a cache uses the record of the page that fetched it. */
  const shared = new LRUCache<string, StoredPart>({ max: 50_000 });

  function partsOf(fetched: StoredPart[], { used }: Rendering): StoredPart[] {
    for (const part of fetched) if (!part.post) shared.set(part.url, part);
    return [...new Set([...fetched, ...used.flatMap((url) => shared.get(url) ?? [])])];
  }

  async function inBrowser(host: OpenHost, page: Outcome, served: Document): Promise<RenderedPage | 'later'> {
    opening ??= import('../../browser/renderer.ts').then(({ openRenderer }) => openRenderer(job));
    const network = networkOf(host, page);
    const signal = host.signals.cut;
    const { redactor } = host;
    try {
      const rendering = await (
        await opening
      ).render({
        ...network,
        url: page.url,
        page: { ...served.head, body: redactor?.original(served.body) ?? served.body },
        storage: storageFor?.(page.url),
        signal,
      });
      if (signal.aborted) return 'later';
      if (redactor) redactRendering(redactor, rendering);
      network.finish();
      const document = rendering.html === undefined ? undefined : renderedDocument(served, rendering.html);
      const played =
        network.manifests.size > 0
          ? await (await import('./played.ts')).playedStreams([...network.manifests.values()])
          : undefined;
      const got = new Set(network.stored.flatMap(({ url, status }) => (status === 200 ? url : [])));
      return {
        ...rendering,
        streamNotes: played?.notes,
        document,
        parts: job.revisit && partsOf(network.stored, rendering),
        embeds: [...network.embeds, ...(played?.files ?? []).filter((url) => !got.has(url))],
        bytes: network.bytes(),
        retryReason: retryReasonOf(page, rendering),
      };
    } catch (error) {
      if (!(error instanceof GossamerError && error.code === 'USAGE')) throw error;
      await onNoBrowser(error);
      return 'later';
    } finally {
      network.finish();
    }
  }

  return {
    async render(host, page, served, before) {
      if (served.head.status !== 200 || !served.isHtml || !matches(page.url)) return {};
      return choice.choose(host, page, served, before, () => inBrowser(host, page, served));
    },
    wantsAgain: async (host, page, stored) => stored.rendered !== undefined || choice.wantsAgain(host, page, stored),
    close: async () => void (await Promise.all([choice.close(), (await opening)?.close()])),
  };
}
