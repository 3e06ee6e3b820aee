/** Runs in the page: stands in for what would block the tab, or outlast the page. */
import type { Dom } from './dom.ts';

export interface Guards {
  /** `notes` names what the page tried. `storage` is its `local` and its `session` storage. */
  report(): { notes: string[]; hasWorkers: boolean; storage: Record<string, Record<string, string>> };
}

export function installGuards(dom: Dom): Guards {
  const notes = new Set<string>();
  let hasWorkers = false;
  const noting =
    <T>(note: string, answer: T) =>
    (): T => (notes.add(note), answer);

  Object.assign(window, {
    alert: noting('dialog', undefined),
    confirm: noting('dialog', false),
    prompt: noting('dialog', null),
    print: noting('dialog', undefined),
    close: () => {},
    open(url?: string | URL): null {
      notes.add('pop-up');
      if (url) dom.addLink(new URL(url, document.baseURI).href);
      return null;
    },
  });
  // Behind the page lie the tab's earlier pages, and `about:blank` has nothing to read.
  Object.assign(History.prototype, {
    back() {},
    forward() {},
    go: (steps?: number) => void (steps || location.reload()),
  });
  (Reflect.get(window, 'navigation') as EventTarget | undefined)?.addEventListener('navigate', (event) => {
    if (window === top && !Reflect.get(event, 'destination').url.startsWith('http')) event.preventDefault();
  });
  if (window.ServiceWorkerContainer) {
    ServiceWorkerContainer.prototype.register = () => {
      notes.add('service-worker');
      return Promise.reject(new DOMException('Service workers are disabled.', 'SecurityError'));
    };
  }
  // Its requests would not pass the tab, and libraries have a fallback for browsers without it.
  Reflect.deleteProperty(window, 'SharedWorker');
  document.addEventListener('gossamer-worker', () => (hasWorkers = true));
  addEventListener(
    'click',
    ({ target }) => (target as Element).closest?.('a[download]') && notes.add('download'),
    true,
  );

  // A buffer that the process has no room for throws, where a full script heap crashes the tab.
  const noteHog = (error: unknown): unknown =>
    error instanceof RangeError && /allocation failed/i.test(error.message) && notes.add('out-of-memory');
  addEventListener('error', ({ error }) => noteHog(error));
  addEventListener('unhandledrejection', ({ reason }) => noteHog(reason));

  // These run while the tab's next page is loading.
  for (const event of ['beforeunload', 'pagehide', 'unload', 'visibilitychange'])
    addEventListener(event, (fired) => fired.stopImmediatePropagation(), true);
  // The browser would send every message to the crawler.
  for (const name of ['log', 'info', 'debug', 'warn', 'error', 'trace', 'table', 'dir'] as const)
    console[name] = () => {};

  return {
    report() {
      let storage = {};
      window.name = '';
      try {
        storage = { local: { ...localStorage }, session: { ...sessionStorage } };
        localStorage.clear();
        sessionStorage.clear();
      } catch {
        // A sandboxed document has no storage.
      }
      return { notes: [...notes], hasWorkers, storage };
    },
  };
}
