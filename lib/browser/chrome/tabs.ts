/** Lends out a browser's tabs. It starts the browser at the first use, and again after a crash. */
import pLimit from 'p-limit';
import { browserExecutable } from './executable.ts';
import { isOnLambda } from './lambda.ts';
import { type Browser, launch } from './launch.ts';
import { followLoad, type TabCount } from './tab-count.ts';
import { ignore, openTab, type Tab } from './tab.ts';

export interface Tabs {
  /** Waits for a free tab. With `fresh` it is one that has had no page yet. */
  use<T>(work: (tab: Tab) => Promise<T>, fresh?: boolean): Promise<T>;
  close(): Promise<void>;
}

/** A tab's process grows slowly with every page. */
const PAGES_A_TAB = 250;
const LONGEST_OPENING = 30_000;

export function createTabs(count: TabCount): Tabs {
  const limit = pLimit(count.least);
  const adjusting = followLoad(limit, count);
  const idle: Tab[] = [];
  const browsers = new Set<Browser>();
  let starting: Promise<Browser> | undefined;

  async function start(): Promise<Browser> {
    for (const browser of browsers) if (!browser.isAlive() && browsers.delete(browser)) await browser.close();
    const browser = await launch(await browserExecutable());
    browsers.add(browser);
    return browser;
  }

  /** On Lambda a browser is a single process, so a page that loops would stop all its tabs. Each tab has its own. */
  const running = (): Promise<Browser> =>
    (starting = Promise.resolve(starting).then((last) => (last?.isAlive() && !isOnLambda() ? last : start())));

  /** A browser that cannot open a tab is replaced, once. */
  async function open(mayRestart = true): Promise<Tab> {
    const browser = await running();
    const givingUp = setTimeout(browser.kill, LONGEST_OPENING);
    try {
      return await openTab(browser);
    } catch (error) {
      browser.kill();
      if (mayRestart) return open(false);
      throw error;
    } finally {
      clearTimeout(givingUp);
    }
  }

  const isUsable = (tab: Tab): boolean => !tab.mustClose && !tab.session.detached && tab.uses < PAGES_A_TAB;

  async function lend<T>(work: (tab: Tab) => Promise<T>, fresh: boolean): Promise<T> {
    let tab = idle.pop();
    if (!tab || fresh || !isUsable(tab)) {
      tab?.close();
      tab = await open();
    }
    tab.uses++;
    try {
      return await work(tab);
    } finally {
      if (isUsable(tab)) idle.push(tab);
      else tab.close();
    }
  }

  return {
    use: (work, fresh = false) => limit(lend, work, fresh) as ReturnType<typeof work>,
    async close() {
      clearInterval(adjusting);
      await starting?.catch(ignore);
      await Promise.all([...browsers].map((browser) => browser.close()));
    },
  };
}
