/** Passes a fetched page through the browser, where the job asks for that. */
import { LRUCache } from 'lru-cache';
import type { Answer, Outcome, StoredPart } from '../../archive/outcome.ts';
import { renderedDocument } from '../../document/rendered-document.ts';
import type { Renderer, Rendering } from '../../browser/renderer.ts';
import { GossamerError } from '../../errors.ts';
import { renderSettingsOf } from '../../job/render.ts';
import type { Job } from '../../job/schema.ts';
import type { Document, ModuleLoader } from '../../pipeline/index.ts';
import { anyOf } from '../../pipeline/matching.ts';
import { wakeController } from '../../run/run.ts';
import type { Turn } from '../host/turn-state.ts';
import { redactRendering } from '../login/redact-rendering.ts';
import { createAutoChoice } from './auto/index.ts';
import { ownFailures } from './completeness.ts';
import { networkOf } from './network.ts';

export interface RenderedPage extends Rendering {
  /** What is read in place of the page as served. Absent if the browser failed on it, or it `isNeedless`. */
  document?: Document;
  /** It was a sample, and showed no more than the page as served. */
  isNeedless?: true;
  /** Present if the page should be tried again, since its tab died or a part of its own failed. */
  retryReason?: string;
  /** Where the parts that it used are archived. Present in a job with `revisit`. */
  parts?: StoredPart[];
  embeds: string[];
  /** The size of the parts that were fetched for it. */
  bytes: number;
}

/** `later` means that the page must wait for a later turn. `kind` is the kind of page that `auto` takes it for. */
export type RenderResult = { rendered?: RenderedPage; kind?: string } | 'later';

/** Decides which pages are rendered. */
export interface Choice {
  choose(
    turn: Turn,
    page: Outcome,
    served: Document,
    before: Outcome | undefined,
    render: () => Promise<RenderedPage | 'later'>,
  ): Promise<RenderResult>;
  /** Whether a page that the server says is unchanged, and that was read as served, must be looked at again. */
  wantsAgain(turn: Turn, page: Outcome, stored: Answer): Promise<boolean>;
  close(): Promise<void>;
}

export interface PageRenderer extends Pick<Choice, 'wantsAgain' | 'close'> {
  render(turn: Turn, page: Outcome, served: Document, before: Outcome | undefined): Promise<RenderResult>;
}

/** A page that crashes its tab by itself does so each time, at a cost. */
const MOST_CRASH_RETRIES = 2;

const ALWAYS: Choice = {
  async choose(_turn, _page, _served, _before, render) {
    const rendered = await render();
    return rendered === 'later' ? rendered : { rendered };
  },
  wantsAgain: async () => false,
  close: async () => {},
};

/** A browser that does not start would fail every page alike. */
async function pauseRun({ fetcher: { backend, session } }: Turn, reason: string): Promise<'later'> {
  await wakeController(backend, session.ref, (run) => (run.asked === 'run' ? { ...run, asked: 'pause', reason } : run));
  return 'later';
}

/** The browser is started, and its driver loaded, for the first page that needs it. */
export function openPageRenderer(job: Job, modules: ModuleLoader): PageRenderer {
  const { when, match } = renderSettingsOf(job);
  const matches = anyOf(match);
  const choice = when === 'auto' ? createAutoChoice(job, modules) : ALWAYS;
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

  async function inBrowser(turn: Turn, page: Outcome, served: Document): Promise<RenderedPage | 'later'> {
    opening ??= import('../../browser/renderer.ts').then(({ openRenderer }) => openRenderer(job));
    const network = networkOf(turn, page);
    const signal = turn.signals.cut;
    const { member } = turn.fetcher;
    try {
      const rendering = await (
        await opening
      ).render({
        ...network,
        url: page.url,
        page: { ...served.head, body: member?.redactor.original(served.body) ?? served.body },
        storage: member?.storageFor(page.url),
        signal,
      });
      if (signal.aborted) return 'later';
      if (member) redactRendering(member.redactor, rendering);
      network.finish();
      const document = rendering.html === undefined ? undefined : renderedDocument(served, rendering.html);
      return {
        ...rendering,
        document,
        parts: job.revisit && partsOf(network.stored, rendering),
        embeds: network.embeds,
        bytes: network.bytes(),
        retryReason: retryReasonOf(page, rendering),
      };
    } catch (error) {
      if (error instanceof GossamerError && error.code === 'USAGE') return pauseRun(turn, error.message);
      throw error;
    } finally {
      network.finish();
    }
  }

  return {
    async render(turn, page, served, before) {
      if (served.head.status !== 200 || !served.isHtml || !matches(page.url)) return {};
      return choice.choose(turn, page, served, before, () => inBrowser(turn, page, served));
    },
    wantsAgain: async (turn, page, stored) => stored.rendered !== undefined || choice.wantsAgain(turn, page, stored),
    close: async () => void (await Promise.all([choice.close(), (await opening)?.close()])),
  };
}
