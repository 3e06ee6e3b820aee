/** Runs in the page: a copy of it that still has the rows which scrolling and pressing have taken away. */
import type { Dom } from './dom.ts';
import { KEPT, keepRows, LIST, type Turn } from './rows.ts';
import { copyOf } from './serialize.ts';

/** What a document hands to the one that a postback puts in its place. */
export interface Remembered {
  html: string;
  links: [url: string, rel: string][];
}

export interface Memory {
  /** Takes in the page as it is now, and notes what the crawler does next. Returns how many rows have replaced others. */
  update(next?: Turn): number;
  save(): Remembered;
  restore(earlier: Remembered, turn: Turn): void;
  /** The page with all of its rows. */
  whole(): Document;
}

export function createMemory(dom: Dom): Memory {
  let copy: Document | undefined;
  let turn: Turn = {};
  let hasChanged = true;
  const changes = new MutationObserver(() => (hasChanged = true));

  function update(next = turn): number {
    let fresh = 0;
    if (hasChanged || changes.takeRecords().length > 0) {
      const now = copyOf(dom);
      if (copy?.body && now.body) fresh = keepRows(copy.body, now.body, turn);
      [copy, hasChanged] = [now, false];
      for (const root of dom.roots()) changes.observe(root, { childList: true, characterData: true, subtree: true });
    }
    turn = next;
    return fresh;
  }

  return {
    update,
    save: () => ({ html: `<!doctype html>${copy?.documentElement?.outerHTML ?? ''}`, links: [...dom.links] }),
    restore({ html, links }, made) {
      [copy, turn, hasChanged] = [new DOMParser().parseFromString(html, 'text/html'), made, true];
      for (const [url, rel] of links) dom.addLink(url, rel);
    },
    whole() {
      if (!copy) return copyOf(dom);
      hasChanged = true;
      update();
      for (const mark of [LIST, KEPT])
        for (const marked of copy.querySelectorAll(`[${mark}]`)) marked.removeAttribute(mark);
      return copy;
    },
  };
}
