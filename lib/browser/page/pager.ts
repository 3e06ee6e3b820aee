/** Runs in the page: chooses which match of `render.click` to press next. */
import { clickable, press } from './actions.ts';
import { labelOf, looksActing } from './controls.ts';
import type { Dom } from './dom.ts';

/** What must outlast the controls themselves, which a page may make anew with every press. */
export interface PagerState {
  spent: string[];
  last?: { name: string; matches: number };
}

export interface Pager {
  /**
   * Chooses the first visible match that is not spent. The last one to be pressed is spent unless it `wasFruitful`,
   * so that one button is pressed until it brings no more, and then the next.
   */
  next(selector: string, wasFruitful: boolean): HTMLElement | undefined;
  /** Presses the one that was chosen. */
  press(): void;
  /** Whether the form that a control may post would only turn the page. */
  mayPostBack(control: HTMLElement): boolean;
  save(): PagerState;
  restore(state: PagerState): void;
}

const TURNS_PAGE = /^(?:[\d\s.…>›»→]+$|(?:next|more|older|weiter|nächste|suivant|siguiente|volgende)(?!\p{L}))/iu;

export function createPager(dom: Dom): Pager {
  const spent = new WeakSet<Element>();
  let state: PagerState = { spent: [] };
  let chosen: HTMLElement | undefined;
  const nameOf = (control: Element): string => `${labelOf(control)} ${control.getAttribute('href')}`;

  return {
    next(selector, wasFruitful) {
      const matches = clickable(dom, selector);
      const { last } = state;
      if (!wasFruitful && chosen?.isConnected) spent.add(chosen);
      else if (!wasFruitful && last && matches.length >= last.matches) state.spent.push(last.name);
      chosen = matches.find((control) => !spent.has(control) && !state.spent.includes(nameOf(control)));
      state.last = chosen && { name: nameOf(chosen), matches: matches.length };
      return chosen;
    },
    press: () => chosen && press(chosen),
    mayPostBack(control) {
      const forms = dom.all('form[method=post i]');
      const form = control.closest('form') ?? forms[0];
      if (!form || forms.length === 0 || looksActing(control)) return false;
      const action = URL.parse(
        control.getAttribute('formaction') ?? form.getAttribute('action') ?? '',
        document.baseURI,
      );
      const keepsState = form.querySelector('input[name*=viewstate i]') !== null;
      return TURNS_PAGE.test(labelOf(control)) || (keepsState && action?.pathname === location.pathname);
    },
    save: () => state,
    restore: (earlier) => void (state = earlier),
  };
}
