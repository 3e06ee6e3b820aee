/** One page in a tab, from its navigation until it has been read. */
import { type Agent, AGENT } from '../page/script.ts';
import { ignore, type Tab } from '../chrome/tab.ts';
import { withoutFragment } from '../../scope/url.ts';
import { createTraffic, type Traffic, type TrafficOptions } from './traffic.ts';

/** Why a page could not be read to its end. `stale-tab` means that the tab's last page is at fault. */
export class Interruption extends Error {
  override readonly cause: 'timeout' | 'crash' | 'aborted' | 'stale-tab' | 'error';

  constructor(cause: Interruption['cause'], message: string) {
    super(message);
    this.cause = cause;
  }
}

/** What `localStorage` and `sessionStorage` hold. */
export type PageStorage = Partial<Record<'local' | 'session', Record<string, string>>>;

export interface LoadOptions extends TrafficOptions {
  timeout: number;
  /** As the page starts. */
  storage?: PageStorage;
  signal?: AbortSignal;
}

type Call = <Name extends keyof Agent>(
  name: Name,
  ...values: Parameters<Agent[Name]>
) => Promise<Awaited<ReturnType<Agent[Name]>> | undefined>;

export interface Load {
  tab: Tab;
  url: string;
  traffic: Traffic;
  timeout: number;
  /** How much of the page's time has passed, from 0 to 1. */
  elapsed(): number;
  /** The most content that the page has had. */
  size: number;
  /** How many documents the main frame has had. */
  documents: number;
  navigate(): Promise<void>;
  /** Calls the main frame's agent. Returns `undefined` if the document went away meanwhile. */
  call: Call;
  /** The same for each other frame. */
  frames(): Call[];
  /** Settles as `work` does, unless the page is interrupted first. */
  race<T>(work: Promise<T>): Promise<T>;
  /** Whether its main frame has left a call unanswered for half the page's time, as one in a loop does. */
  isHung(): boolean;
  /** After a timeout, gives the page so long to be read as it is. */
  extend(ms: number): void;
  end(): Promise<void>;
}

const MOST_FRAMES = 20;
const LONGEST_HANDOVER = 5000;

/** It runs in each new document of the origin, and a value that the page has changed since is left alone. */
const storageScript = (url: string, { local = {}, session = {} }: PageStorage): string =>
  `if (origin === ${JSON.stringify(new URL(url).origin)})
    for (const [store, items] of [[localStorage, ${JSON.stringify(Object.entries(local))}], [sessionStorage, ${JSON.stringify(Object.entries(session))}]])
      for (const [key, value] of items) if (store.getItem(key) === null) store.setItem(key, value);`;

export function startLoad(tab: Tab, options: LoadOptions): Load {
  const { url, timeout, storage, signal } = options;
  const { session } = tab;
  const startedAt = Date.now();
  const racing = new Set<(reason: unknown) => void>();
  let interruption: unknown;
  let calledAt = Infinity;
  let onCommit = ignore;
  let storageScriptId: string | undefined;

  function interrupt(reason: unknown): void {
    interruption ??= reason;
    tab.mustClose = true;
    for (const reject of racing) reject(interruption);
  }

  const timeOut = (): void => interrupt(new Interruption('timeout', `it was not done within ${timeout / 1000} s`));
  const crash = (): void => interrupt(new Interruption('crash', 'it crashed its tab, or ran out of memory'));
  const abort = (): void => interrupt(new Interruption('aborted', 'the crawl was stopped'));
  let timer = setTimeout(timeOut, timeout);
  const traffic = createTraffic(tab, options, interrupt);

  function race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (interruption) reject(interruption);
      racing.add(reject);
      void work
        .then(resolve, (error: unknown) => (session.detached ? crash() : reject(error)))
        .finally(() => racing.delete(reject));
    });
  }

  const callIn =
    (frame: string): Call =>
    async (name, ...values) => {
      const contextId = tab.contexts.get(frame);
      const expression = `${AGENT}?.${name}(...${JSON.stringify(values)})`;
      const evaluating = session.send('Runtime.evaluate', {
        expression,
        contextId,
        awaitPromise: true,
        returnByValue: true,
      });
      if (frame === tab.id) calledAt = Date.now();
      const reply = await race(evaluating.catch(() => (session.detached ? crash() : undefined)));
      if (frame === tab.id) calledAt = Infinity;
      const thrown = reply?.exceptionDetails;
      if (!thrown || frame !== tab.id) return reply?.result.value;
      throw new Interruption('error', (thrown.exception?.description ?? thrown.text).split('\n', 1)[0]!.slice(0, 200));
    };

  async function go(target: string): Promise<void> {
    const committed = new Promise<void>((resolve) => (onCommit = resolve));
    // For a URL that is typed, the browser would start a new process whenever the site changes.
    const { errorText, isDownload } = await session.send('Page.navigate', { url: target, transitionType: 'link' });
    if (isDownload) throw new Interruption('error', 'the browser takes it for a download');
    if (errorText) throw new Interruption('error', [...traffic.missing.values()].at(-1)?.reason ?? errorText);
    await committed;
  }

  async function navigate(): Promise<void> {
    // Between URLs that differ only in their fragments, the browser would keep the document.
    if (withoutFragment(tab.url) === withoutFragment(url)) await go('about:blank');
    await traffic.bridge.lend(url);
    if (storage) {
      const source = storageScript(url, storage);
      storageScriptId = (await session.send('Page.addScriptToEvaluateOnNewDocument', { source })).identifier;
    }
    await go(url);
  }

  const load: Load = {
    tab,
    url,
    traffic,
    timeout,
    elapsed: () => (Date.now() - startedAt) / timeout,
    size: 0,
    documents: 0,
    race,
    call: callIn(tab.id),
    frames: () =>
      [...tab.contexts.keys()]
        .filter((frame) => frame !== tab.id)
        .slice(0, MOST_FRAMES)
        .map(callIn),
    async navigate() {
      const stale = new Interruption('stale-tab', 'its tab did not answer');
      const handover = tab.uses > 1 ? setTimeout(interrupt, Math.min(LONGEST_HANDOVER, timeout / 2), stale) : undefined;
      try {
        await race(navigate());
      } catch (error) {
        throw tab.uses > 1 && !signal?.aborted ? stale : error;
      } finally {
        clearTimeout(handover);
      }
    },
    isHung: () => Date.now() - calledAt > timeout / 2,
    extend(ms) {
      interruption = undefined;
      timer = setTimeout(timeOut, ms);
    },
    async end() {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      tab.listener = undefined;
      if (storageScriptId)
        session.send('Page.removeScriptToEvaluateOnNewDocument', { identifier: storageScriptId }).catch(ignore);
      await traffic.end();
    },
  };

  tab.listener = {
    ...traffic.listener,
    crashed: crash,
    committed() {
      load.documents++;
      load.size = 0;
      onCommit();
    },
  };
  signal?.addEventListener('abort', abort);
  if (signal?.aborted) abort();
  return load;
}
