/** Runs in the page: finds out where its buttons, rows and menus lead, by trying them once it has been read. */
import type { Dom } from './dom.ts';

export interface Controls {
  hasAny(): boolean;
  /** Returns the URLs that they would open. Nothing that they ask for may be sent: see `Traffic.phase`. */
  tryAll(): Promise<string[]>;
}

const ACTING =
  /^\W*(?:add|remove|delete|destroy|erase|clear|reset|empty|cancel|buy|order now|pay|check ?out|save|send|confirm|approve|reject|accept|(?:un)?(?:subscribe|follow|like|publish)|vote|(?:log|sign) ?(?:out|off)|löschen|entfernen|kaufen|bestellen|speichern|abmelden|in den warenkorb|supprimer|ajouter|acheter|eliminar|borrar|añadir|comprar)(?!\p{L})/iu;

export const labelOf = (control: Element): string =>
  (control.textContent.trim() || control.getAttribute('value') || control.getAttribute('aria-label') || '').slice(
    0,
    100,
  );

/** Whether a control says that it changes something. */
export const looksActing = (control: Element): boolean => {
  const label = labelOf(control);
  return label.length < 40 && ACTING.test(label);
};

export function createControls(dom: Dom, click: (element: HTMLElement) => void): Controls {
  const MOST_TRIES = 1000;
  const LONGEST_TRYING = 2000;
  const CONTROLS =
    'button,input[type=button],[role=button],[role=link],[role=menuitem],[data-href],[data-url],[data-link],a:not([href]):not([name],[id]),a[href="#"],a[href=""],a[href^="javascript:" i]';
  const { postMessage } = MessagePort.prototype;
  const now = performance.now.bind(performance);
  const listening = new WeakSet<EventTarget>();
  const { addEventListener } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, listener, options) {
    if (type === 'click') listening.add(this ?? window);
    addEventListener.call(this ?? window, type, listener, options);
  };

  const isPlainSubmit = (element: HTMLElement): boolean =>
    element instanceof HTMLButtonElement && element.type === 'submit' && element.form !== null;
  function isControl(element: HTMLElement): boolean {
    if (element.onclick || listening.has(element)) return true;
    if (element.matches(CONTROLS)) return !isPlainSubmit(element);
    return element.nodeName === 'TR' && getComputedStyle(element).cursor === 'pointer';
  }
  const buttons = (): HTMLElement[] =>
    dom
      .all('body *, :host *')
      .filter(
        (element) =>
          isControl(element) &&
          !element.closest('a[href]:not([href="#"],[href=""],[href^="javascript:" i]),:disabled,select') &&
          !looksActing(element),
      );
  const menus = (): HTMLSelectElement[] => dom.all('select:not([multiple],:disabled)') as HTMLSelectElement[];

  function* tries(): Generator<() => void> {
    for (const button of buttons()) {
      // What such a link returns would take the place of the document.
      const code = /^javascript:(.*)/is.exec(button.getAttribute('href') ?? '')?.[1];
      if (code) button.setAttribute('href', `javascript:${code}%0A;void 0`);
      yield () => click(button);
    }
    for (const menu of menus()) {
      const chosen = menu.selectedIndex;
      for (const option of [...menu.options].filter(({ index, value }) => index !== chosen && value))
        if (!looksActing(option))
          yield () => {
            option.selected = true;
            menu.dispatchEvent(new Event('change', { bubbles: true }));
          };
      menu.selectedIndex = chosen;
    }
  }

  /** From now on the page goes nowhere, and `found` gets where it would have gone. */
  function holdStill(found: Set<string>): void {
    const note = (url: unknown): unknown =>
      url && found.add(URL.parse(`${url as string}`, document.baseURI)?.href ?? '');
    (Reflect.get(window, 'navigation') as EventTarget | undefined)?.addEventListener('navigate', (event) => {
      if (!Reflect.get(event, 'formData')) note(Reflect.get(event, 'destination').url);
      event.preventDefault();
    });
    Object.assign(window, { open: (url: unknown) => (note(url), null), fetch: () => new Promise(() => {}) });
    XMLHttpRequest.prototype.send = () => {};
    // A router gives up on this error, and so leaves the other controls in place.
    History.prototype.pushState = (_state, _title, url) => {
      note(url);
      throw new DOMException('The page has been read.', 'DataCloneError');
    };
    History.prototype.replaceState = () => {};
  }

  return {
    hasAny: () => menus().length > 0 || buttons().length > 0,
    async tryAll() {
      const found = new Set<string>();
      const { port1, port2 } = new MessageChannel();
      const nextTask = (): Promise<unknown> =>
        new Promise((resolve) => ((port1.onmessage = resolve), postMessage.call(port2, 0)));
      holdStill(found);
      const until = now() + LONGEST_TRYING;
      let count = 0;
      for (const attempt of tries()) {
        if (++count > MOST_TRIES || now() > until) break;
        attempt();
        // A `javascript:` link and a form go on in a task of their own.
        await nextTask();
        await nextTask();
      }
      try {
        localStorage.clear();
        sessionStorage.clear();
      } catch {
        // A sandboxed document has no storage.
      }
      const own = location.href.split('#')[0];
      const isPlace = (url: string): boolean => url.split('#')[0] === own && !/#[!/]/.test(url);
      return [...found].filter((url) => /^https?:/.test(url) && !isPlace(url) && !dom.links.has(url));
    },
  };
}
