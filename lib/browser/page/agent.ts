/** The entry of the script that runs in every frame before the page's own. */
/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import { click, createActions } from './actions.ts';
import { hideBanners } from './banners.ts';
import { createControls } from './controls.ts';
import { createDom } from './dom.ts';
import { installGuards } from './guards.ts';
import { createMemory, type Remembered } from './memory.ts';
import { createPager, type PagerState } from './pager.ts';
import { createScroller } from './scroller.ts';
import { serialize } from './serialize.ts';
import { watchTimers } from './timers.ts';

function createAgent() {
  const dom = createDom();
  // It needs the browser's own messages, which stopped timers hold back.
  const controls = createControls(dom, click);
  const timers = watchTimers();
  const guards = installGuards(dom);
  const scroller = createScroller(dom);
  const memory = createMemory(dom);
  const pager = createPager(dom);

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
      memory.update({});
      return scroller.step();
    },
    /** Chooses the next match that may bring more. Where pressing it may post the page back, it returns what the next document needs. */
    chooseControl(selector: string, wasFruitful: boolean) {
      const control = pager.next(selector, wasFruitful);
      if (!control) return undefined;
      memory.update({ pressed: selector });
      const postback = pager.mayPostBack(control) ? { ...memory.save(), pager: pager.save() } : undefined;
      return { postback };
    },
    press: pager.press,
    /** Returns whether the press has brought rows in the place of others. */
    afterPress(selector: string, postback?: Remembered & { pager: PagerState }): boolean {
      if (postback) memory.restore(postback, { pressed: selector });
      if (postback) pager.restore(postback.pager);
      return memory.update() > 0;
    },
    tryControls: controls.tryAll,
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
      const html = serialize(dom, memory.whole(), url, frameLinks);
      return { html, url: location.href, hasControls: controls.hasAny(), ...guards.report() };
    },
  };
}

/** What the crawler can call in a frame. */
export type Agent = ReturnType<typeof createAgent>;

Object.assign(globalThis, { [Symbol.for('gossamer')]: createAgent() });
