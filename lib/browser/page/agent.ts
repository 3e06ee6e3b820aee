/** The entry of the script that runs in every frame before the page's own. */
/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import { createActions } from './actions.ts';
import { hideBanners } from './banners.ts';
import { createDom } from './dom.ts';
import { installGuards } from './guards.ts';
import { createScroller } from './scroller.ts';
import { serialize } from './serialize.ts';
import { watchTimers } from './timers.ts';

function createAgent() {
  const dom = createDom();
  const timers = watchTimers();
  const guards = installGuards(dom);
  const scroller = createScroller(dom);

  /** The list of consent banners is long, and most pages need not be sent it. */
  const mayHaveBanner = (): boolean =>
    window.length > 0 ||
    dom
      .roots()
      .some((root) =>
        /cookie|consent|privacy|gdpr/i.test((root === document ? document.body : root)?.textContent ?? ''),
      );

  return {
    ...createActions(dom),
    async scroll(hasGrown: boolean) {
      if (hasGrown && scroller.hasObservers()) await timers.flush(false, true);
      return scroller.step();
    },
    skipAhead: timers.skipAhead,
    scrollToTop: () => scrollTo({ top: 0, behavior: 'instant' }),
    hideBanners: (selectors: string[]) => hideBanners(dom, selectors),
    /** Lets the work that is already queued run, then says what the frame is still waiting for. */
    async state(isNewPhase: boolean, wantsFrame: boolean) {
      const waiting = await timers.flush(isNewPhase, wantsFrame || scroller.hasNewObservers());
      dom.noteLinks();
      const mayScroll = scroller.mayBringMore(waiting.nextRepeat !== null);
      const hasModules = document.querySelector('script[type=module]') !== null;
      return { ...waiting, ...dom.measure(), mayScroll, mayHaveBanner: mayHaveBanner(), hasModules };
    },
    /** Stops a frame within the page, and returns its links. */
    leaveFrame(): string[] {
      timers.stop();
      dom.noteLinks();
      return [...dom.links].filter(([, rel]) => !/nofollow/i.test(rel)).map(([url]) => url);
    },
    capture(url: string, frameLinks: string[]) {
      timers.stop();
      return { html: serialize(dom, url, frameLinks), url: location.href, ...guards.report() };
    },
  };
}

/** What the crawler can call in a frame. */
export type Agent = ReturnType<typeof createAgent>;

Object.assign(globalThis, { [Symbol.for('gossamer')]: createAgent() });
