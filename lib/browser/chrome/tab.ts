/** A tab with its own process, cookies and storage. It loads one page after another. */
import type { Protocol } from 'puppeteer-core';
import type { CDPSession } from 'puppeteer-core/internal/api/CDPSession.js';
import { agentScript } from '../page/script.ts';
import { isOnLambda } from './lambda.ts';
import type { Browser } from './launch.ts';

/** What the page that a tab is loading hears of. */
export interface TabListener {
  paused(event: Protocol.Fetch.RequestPausedEvent): void;
  started(event: Protocol.Network.RequestWillBeSentEvent): void;
  /** A call of `fetch` has its response. Its end is told only if the page reads the body. */
  received(requestId: string): void;
  ended(requestId: string): void;
  navigating(event: Protocol.Page.FrameRequestedNavigationEvent): void;
  /** The main frame has a new document. */
  committed(frame: Protocol.Page.Frame): void;
  socket(url: string): void;
  crashed(): void;
}

export interface Tab {
  session: CDPSession;
  /** The id of its main frame. */
  id: string;
  /** The script contexts of its frames, by the frames' ids. */
  contexts: Map<string, number>;
  listener?: TabListener;
  /** Where its main frame is. */
  url: string;
  /** How many pages it has been given. */
  uses: number;
  hasCookies: boolean;
  /** Set when a page may have left something running. Such a tab gets no other page. */
  mustClose: boolean;
  cookies(): Promise<Protocol.Network.Cookie[]>;
  close(): void;
}

export const VIEWPORT = { width: 1280, height: 1024 };

/** The window is drawn though nobody sees it, so it is small. A hidden or minimised one would draw no frames for its page. */
const WINDOW = { newWindow: true, width: 500, height: 200 };

/** For commands to a tab that may have crashed or moved on, where the page's load learns of that by other means. */
export const ignore = (): void => {};

function relayEvents(tab: Tab): void {
  const { session, contexts } = tab;
  // A page that has been read gets no answer, since a failure might set it trying again at once.
  session.on('Fetch.requestPaused', (event) => tab.listener?.paused(event));
  session.on('Network.requestWillBeSent', (event) => tab.listener?.started(event));
  session.on(
    'Network.responseReceived',
    ({ requestId, type }) => type === 'Fetch' && tab.listener?.received(requestId),
  );
  session.on('Network.loadingFinished', ({ requestId }) => tab.listener?.ended(requestId));
  session.on('Network.loadingFailed', ({ requestId }) => tab.listener?.ended(requestId));
  session.on('Network.webSocketCreated', ({ url }) => tab.listener?.socket(url));
  session.on('Page.frameRequestedNavigation', (event) => tab.listener?.navigating(event));
  session.on('Page.frameNavigated', ({ frame }) => {
    if (frame.parentId) return;
    tab.url = frame.url;
    tab.listener?.committed(frame);
  });
  session.on('Page.javascriptDialogOpening', ({ type }) => {
    session.send('Page.handleJavaScriptDialog', { accept: type === 'beforeunload' }).catch(ignore);
  });
  session.on('Runtime.executionContextCreated', ({ context: { id, auxData } }) => {
    if (auxData?.isDefault) contexts.set(auxData.frameId, id);
  });
  session.on('Runtime.executionContextDestroyed', ({ executionContextId }) => {
    for (const [frame, id] of contexts) if (id === executionContextId) contexts.delete(frame);
  });
  session.on('Runtime.executionContextsCleared', () => contexts.clear());
  session.on('Inspector.targetCrashed', () => {
    tab.mustClose = true;
    tab.listener?.crashed();
  });
}

export async function openTab({ connection, kill }: Browser): Promise<Tab> {
  // On Lambda the browser has no other tab, and a second context would crash its single process.
  const browserContextId = isOnLambda()
    ? undefined
    : (await connection.send('Target.createBrowserContext')).browserContextId;
  const { targetId } = await connection.send('Target.createTarget', {
    url: 'about:blank',
    browserContextId,
    ...WINDOW,
  });
  const { sessionId } = await connection.send('Target.attachToTarget', { targetId, flatten: true });
  const session = connection.session(sessionId)!;
  const tab: Tab = {
    session,
    id: targetId,
    contexts: new Map(),
    url: 'about:blank',
    uses: 0,
    hasCookies: false,
    mustClose: false,
    cookies: async () => (await connection.send('Storage.getCookies', { browserContextId })).cookies,
    close: browserContextId
      ? () => void connection.send('Target.disposeBrowserContext', { browserContextId }).catch(ignore)
      : kill,
  };
  relayEvents(tab);
  await Promise.all([
    connection.send('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId }),
    session.send('Fetch.enable'),
    // Only its events are wanted, so it need keep no bodies.
    session.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 }),
    session.send('Page.enable'),
    session.send('Runtime.enable'),
    session.send('Page.addScriptToEvaluateOnNewDocument', { source: agentScript() }),
    session.send('Emulation.setDeviceMetricsOverride', { ...VIEWPORT, deviceScaleFactor: 1, mobile: false }),
    session.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
  ]);
  return tab;
}
