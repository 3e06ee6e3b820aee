/** Renders pages that have been fetched. It needs no store: see `PageToRender` for what a caller hands in. */
import type { BrowserNote } from '../notes.ts';
import { messageOf } from '../errors.ts';
import { createJar } from '../fetch/cookies.ts';
import { renderSettingsOf } from '../job/render.ts';
import type { Job } from '../job/schema.ts';
import { usualTabCount } from './chrome/tab-count.ts';
import type { Tab } from './chrome/tab.ts';
import { createTabs } from './chrome/tabs.ts';
import { capture, screenshotOf, withControlLinks } from './load/capture.ts';
import { explore } from './load/explore.ts';
import { Interruption, type Load, type PageStorage, startLoad } from './load/load.ts';
import { cookiesIn } from './parts/cookie-store.ts';
import { createPartFetcher, type PageNetwork } from './parts/fetcher.ts';
import type { MissingPart, Served } from './parts/part.ts';

export interface PageToRender extends Omit<PageNetwork, 'cookies'>, Partial<Pick<PageNetwork, 'cookies'>> {
  url: string;
  /** The page's response, which the browser gets without a second request. */
  page: Served;
  /** As the page starts. */
  storage?: PageStorage;
  /** Gives the page up. */
  signal?: AbortSignal;
}

export interface Rendering {
  /** Absent if the page could not be read. See `renderedDocument`. */
  html?: string;
  /** Why the page could not be read, or only as it stood when its time ran out. */
  problem?: string;
  /** Where a script sends the page. That is its own URL if the script has set a cookie and reloaded. */
  location?: string;
  cookieChanged: boolean;
  /** A PNG. */
  screenshot?: Buffer;
  storage?: PageStorage;
  /** The URLs of the parts that it asked for. */
  used: string[];
  /** See `Traffic`. */
  data: Buffer[];
  missing: MissingPart[];
  /** A word each, for the crawl log. */
  notes: BrowserNote[];
}

export interface Renderer {
  /** Whatever the page does, it returns. It rejects only if the browser cannot start, or `send` or `cookies` rejects. */
  render(page: PageToRender): Promise<Rendering>;
  close(): Promise<void>;
}

/** A page whose time has run out gets this share of it again, to be read as it stands. */
const TIME_TO_READ = 1 / 3;

/** The browser starts with the first page. Without `cookies`, pages share a jar in memory. */
export function openRenderer(job: Pick<Job, 'scope' | 'fetch' | 'render'>): Renderer {
  const settings = renderSettingsOf(job);
  const wantsImages = job.scope.embeds || settings.screenshot;
  const tabs = createTabs(usualTabCount());
  const partsOf = createPartFetcher(job);
  const ownCookies = cookiesIn(createJar());

  async function read(load: Load, result: Partial<Rendering>): Promise<void> {
    await load.navigate();
    try {
      await explore(load, settings, wantsImages);
      if (settings.screenshot && !load.traffic.location) result.screenshot = await screenshotOf(load);
    } catch (error) {
      if (!(error instanceof Interruption) || error.cause !== 'timeout') throw error;
      result.problem = error.message;
      load.traffic.notes.add('render-timeout');
      for (const url of load.traffic.activity.open())
        load.traffic.miss({ url, cause: 'limit', reason: 'it had not come when render.timeout ran out' });
      load.extend(settings.timeout * TIME_TO_READ);
      // What a page showed before its script began to loop can be read once that script is ended.
      if (load.isHung()) await load.race(load.tab.session.send('Runtime.terminateExecution'));
    }
    const { html, storage, hasControls } = await capture(load);
    const isTried = hasControls && !result.problem && !load.traffic.location;
    Object.assign(result, { html: isTried ? await withControlLinks(load, html) : html, storage });
  }

  /** Returns `undefined` if another page may have left the tab unusable, or have ended the whole browser. */
  async function renderIn(tab: Tab, page: PageToRender, isRetry: boolean): Promise<Rendering | undefined> {
    const { cookies = ownCookies } = page;
    const load = startLoad(tab, {
      ...page,
      cookies,
      fetchPart: partsOf({ ...page, cookies }),
      wantsImages,
      timeout: settings.timeout,
    });
    const { traffic } = load;
    const result: Partial<Rendering> = {};
    try {
      await read(load, result);
    } catch (error) {
      tab.mustClose = true;
      if (!isRetry && (tab.session.detached || (error instanceof Interruption && error.cause === 'stale-tab')))
        return undefined;
      result.problem = messageOf(error);
      traffic.notes.add(`render-${error instanceof Interruption ? error.cause : 'error'}`);
    } finally {
      await load.end();
    }
    const { location, bridge, used, data, missing, notes } = traffic;
    return {
      ...result,
      location,
      cookieChanged: bridge.hasChanged() || traffic.wantsCookie === true,
      used: [...used],
      data,
      missing: [...missing.values()],
      notes: [...notes],
    };
  }

  return {
    async render(page) {
      for (let fresh = false; !page.signal?.aborted; fresh = true) {
        const rendering = await tabs.use(
          async (tab) => (page.signal?.aborted ? undefined : renderIn(tab, page, fresh)),
          fresh,
        );
        if (rendering) return rendering;
      }
      return {
        problem: 'the crawl was stopped',
        cookieChanged: false,
        used: [],
        data: [],
        missing: [],
        notes: ['render-aborted'],
      };
    },
    close: tabs.close,
  };
}
