/** The browser for single pages. It is started for the first that needs it. */
import { BROWSER_VARIABLE } from '../../backends/aws/resources.ts';
import { findBrowser } from '../../browser/chrome/executable.ts';
import { isOnLambda } from '../../browser/chrome/lambda.ts';
import { isEmptyShell, isShellWithMenus } from '../../document/shell.ts';
import { usesBrowser } from '../../job/needs.ts';
import { renderSettingsOf } from '../../job/render.ts';
import type { Job } from '../../job/schema.ts';
import type { ModuleLoader } from '../../pipeline/index.ts';
import type { Semaphore } from '../../semaphore.ts';
import { noSamples } from '../../worker/render/auto/samples.ts';
import type { PageRenderer } from '../../worker/render/render.ts';
import type { RenderedPage } from '../../worker/render/types.ts';
import type { Outcome } from '../../archive/outcome.ts';
import type { Document } from '../../document/document.ts';
import type { OpenHost } from '../../worker/host/host.ts';

export interface PageBrowser {
  /** Returns nothing for a page that is read as it was served. */
  render(host: OpenHost, entry: Outcome, served: Document): Promise<RenderedPage | undefined>;
  close(): Promise<void>;
}

interface BrowserTerms {
  modules: ModuleLoader;
  places: Semaphore;
  /** A page that is empty until its scripts run is rendered, if there is a browser, even in a job that renders nothing. */
  rendersShells?: boolean;
}

/** A page cannot be fetched again should a later one gain by the browser, so each is a sample. */
const SAMPLING = {
  run: 1,
  samplesOf: async () => noSamples(),
  save: async () => {},
  isFollowed: () => true,
  fetchAgain() {},
};

/** A larger page would have to be read into memory while it waits for its turn. */
const LARGEST_SHELL = 2_000_000;

function hasBrowser(): boolean {
  if (isOnLambda()) return process.env[BROWSER_VARIABLE] !== undefined;
  try {
    return Boolean(findBrowser());
  } catch {
    return false;
  }
}

export function openPageBrowser(job: Job, { modules, places, rendersShells }: BrowserTerms): PageBrowser {
  let opened: { renderer: PageRenderer; release(): void } | undefined;
  const isWanted = (page: Document): boolean =>
    usesBrowser(job) ||
    (rendersShells === true &&
      page.size <= LARGEST_SHELL &&
      (isEmptyShell(page) || isShellWithMenus(page)) &&
      hasBrowser());

  async function open(signal: AbortSignal): Promise<PageRenderer> {
    const { openPageRenderer } = await import('../../worker/render/render.ts');
    const rendering: Job = usesBrowser(job) ? job : { ...job, render: { ...renderSettingsOf(job), when: 'always' } };
    const services = { modules, sampling: SAMPLING, onNoBrowser: (error: Error) => Promise.reject(error) };
    opened = { renderer: openPageRenderer(rendering, services), release: await places.acquire(signal) };
    return opened.renderer;
  }

  return {
    async render(host, entry, served) {
      if (!isWanted(served)) return undefined;
      const renderer = opened?.renderer ?? (await open(host.signals.cut));
      const result = await renderer.render(host, entry, served, undefined);
      return result === 'later' ? undefined : result.rendered;
    },
    close: async () => opened?.renderer.close().finally(opened.release),
  };
}
