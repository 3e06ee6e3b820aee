/** The script of a served page. It fetches the page's own address again and again, and changes only what differs. */
/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import { Idiomorph } from 'idiomorph';

const [SILENT_AFTER, GIVE_UP_AFTER, TYPING_PAUSE, MESSAGE_TIME] = [4000, 60_000, 150, 10_000];
const part = (id: string): HTMLElement => document.getElementById(id)!;
let [shown, heardAt] = ['', new Date()];
let request: AbortController | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
let messageTimer: typeof timer;

function setSilent(isSilent: boolean): void {
  document.body.classList.toggle('silent', isSilent);
  const text = isSilent ? `The server does not answer. This page is as it was at ${heardAt.toLocaleTimeString()}.` : '';
  if (part('silence').textContent !== text) part('silence').textContent = text;
  if (!isSilent) return;
  for (const state of document.querySelectorAll('[data-live]')) state.textContent = 'Unknown';
  shown = '';
}

/** A browser holds only the top of the window still, so a new row below that would push the focused element away. */
function holdInPlace(element: Element, before: DOMRect): void {
  const wasInView = before.bottom > 0 && before.top < innerHeight;
  if (scrollY > 0 && wasInView) scrollBy(0, element.getBoundingClientRect().top - before.top);
}

function show(text: string): void {
  const page = new DOMParser().parseFromString(text, 'text/html');
  const focused = document.activeElement as HTMLElement | null;
  const before = focused?.getBoundingClientRect();
  void Idiomorph.morph(part('app'), page.getElementById('app')!, {
    callbacks: {
      // What the user has typed, chosen or opened is theirs.
      beforeNodeMorphed: (old) =>
        !(old instanceof Element && old.matches('input:not([type=hidden]), textarea, select')),
      beforeAttributeUpdated: (name) => name !== 'open',
    },
  });
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
  if (focused?.isConnected && focused !== document.body) holdInPlace(focused, before!);
  [document.title, shown] = [page.title, text];
}

function refreshIn(ms: number): void {
  request?.abort();
  clearTimeout(timer);
  timer = setTimeout(() => void refresh(), ms);
}

async function refresh(): Promise<void> {
  if (document.hidden) return;
  const own = (request = new AbortController());
  const startedAt = Date.now();
  const watch = setTimeout(() => setSilent(true), SILENT_AFTER);
  const limit = setTimeout(() => refreshIn(0), GIVE_UP_AFTER);
  try {
    const text = await (await fetch(location.href, { signal: own.signal })).text();
    if (text !== shown) show(text);
    heardAt = new Date();
    setSilent(false);
  } catch {
    if (own.signal.aborted) return;
    setSilent(true);
  } finally {
    clearTimeout(watch);
    clearTimeout(limit);
  }
  // A page that is slow to make is asked for less often.
  refreshIn(Number(part('app').dataset.refresh) + Math.min(Date.now() - startedAt, SILENT_AFTER));
}

const fieldsOf = (form: HTMLFormElement): URLSearchParams =>
  new URLSearchParams([...new FormData(form)].filter(([, value]) => value !== '') as string[][]);

function search(form: HTMLFormElement, ms: number): void {
  const url = new URL(form.action);
  url.search = fieldsOf(form).toString();
  history[url.pathname === location.pathname ? 'replaceState' : 'pushState'](null, '', url);
  refreshIn(ms);
}

function say(text: string, tone: string): void {
  clearTimeout(messageTimer);
  Object.assign(part('message'), { textContent: text, className: tone });
}

async function control(form: HTMLFormElement): Promise<void> {
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = 'true';
  say('Working…', '');
  try {
    const response = await fetch(form.action, { method: 'POST', body: fieldsOf(form) });
    const { message, path } = (await response.json()) as { message: string; path?: string };
    say(message, response.ok ? '' : 'bad');
    if (response.ok) {
      form.reset();
      // What was done soon stops being true of the run. A refusal stays until it is dismissed.
      messageTimer = setTimeout(() => say('', ''), MESSAGE_TIME);
    }
    if (path && path !== location.pathname) location.assign(path);
  } catch {
    say('The server did not answer, so this may not have been done.', 'bad');
  }
  form.ariaBusy = null;
  refreshIn(0);
}

addEventListener('input', ({ target }) => {
  if (target === part('query')) search(part('search') as HTMLFormElement, TYPING_PAUSE);
});
addEventListener('submit', (event) => {
  const form = event.target as HTMLFormElement;
  if (form.id !== 'search' && !form.matches('.control')) return;
  event.preventDefault();
  if (form.id === 'search') search(form, 0);
  else void control(form);
});
addEventListener('popstate', () => {
  (part('query') as HTMLInputElement).value = new URLSearchParams(location.search).get('q') ?? '';
  refreshIn(0);
});
part('message').addEventListener('click', () => say('', ''));
addEventListener('keydown', ({ key }) => key === 'Escape' && say('', ''));
document.addEventListener('visibilitychange', () => refreshIn(0));
refreshIn(Number(part('app').dataset.refresh));
