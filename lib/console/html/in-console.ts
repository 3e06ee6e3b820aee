/** The script of a served page. It fetches the page's own address again and again, and changes only what differs. */
/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import { Idiomorph } from 'idiomorph';
import { joinFrame } from '../pointing/in-page.ts';
import type { Done } from '../server/controls.ts';
import { showProblems } from './problems.ts';

const [SILENT_AFTER, GIVE_UP_AFTER, TYPING_PAUSE, MESSAGE_TIME] = [4000, 60_000, 150, 10_000];
/** For so long after a press the page stays as it is, so that the second half of a double click meets no other button. */
const DOUBLE_CLICK = 600;
const part = (id: string): HTMLElement => document.getElementById(id)!;
let [shown, heardAt] = ['', new Date()];
let stillness = Promise.resolve();
let posting: Promise<unknown> = Promise.resolve();
let isEdited = false;
const busy = new WeakSet<HTMLFormElement>();
let request: AbortController | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
let messageTimer: typeof timer;

function setSilent(isSilent: boolean): void {
  document.body.classList.toggle('silent', isSilent);
  const text = isSilent
    ? `The server does not answer. This page is as it was at ${heardAt.toISOString().slice(11, 19)} UTC.`
    : '';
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
        !(old instanceof Element && old.matches('input:not([type=hidden]), textarea, select, .problem')),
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
  if (document.hidden || part('app').dataset.refresh === '0') return;
  const own = (request = new AbortController());
  const startedAt = Date.now();
  const watch = setTimeout(() => setSilent(true), SILENT_AFTER);
  const limit = setTimeout(() => refreshIn(0), GIVE_UP_AFTER);
  try {
    const text = await (await fetch(location.href, { signal: own.signal })).text();
    await stillness;
    if (own.signal.aborted) return;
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

const fieldsOf = (form: HTMLFormElement, button?: HTMLElement | null): URLSearchParams =>
  new URLSearchParams([...new FormData(form, button)].filter(([, value]) => value !== '') as string[][]);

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

/** What was done soon stops being true of the run. Bad news stays until it is dismissed. */
function tell({ message, isBad }: Done): void {
  say(message, isBad ? 'bad' : '');
  if (!isBad) messageTimer = setTimeout(() => say('', ''), MESSAGE_TIME);
}

async function control(form: HTMLFormElement, button: HTMLElement | null): Promise<void> {
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  busy.add(form);
  if (form.matches('.once')) stillness = new Promise((over) => setTimeout(over, DOUBLE_CLICK));
  const [action, body] = [button?.getAttribute('formaction') ?? form.action, fieldsOf(form, button)];
  if (!form.matches('.quiet')) say('Working…', '');
  try {
    // Controls take effect in the order in which they were used.
    const post = (): Promise<Response> => fetch(action, { method: 'POST', body });
    const posted = posting.then(post, post);
    posting = posted;
    const response = await posted;
    const done = { isBad: !response.ok, ...((await response.json()) as Done) };
    tell(done);
    showProblems(form, done.problems ?? []);
    if (response.ok && !form.matches('.edited, .quiet')) form.reset();
    if (response.ok) await stillness;
    if (done.path && (done.reloads || done.path !== location.pathname)) {
      sessionStorage.setItem('done', JSON.stringify({ ...done, focus: button?.textContent }));
      isEdited = false;
      return done.reloads ? location.reload() : location.assign(done.path);
    }
  } catch {
    say('The server did not answer, so this may not have been done.', 'bad');
  } finally {
    busy.delete(form);
  }
  refreshIn(0);
}

/** The message of the control that led here. */
function tellOfArrival(): void {
  const done = JSON.parse(sessionStorage.getItem('done') ?? 'null') as (Done & { focus?: string }) | null;
  sessionStorage.removeItem('done');
  if (!done) return;
  tell(done);
  const pressed = [...document.querySelectorAll('button')].find(
    ({ textContent }) => textContent === (done.focus || 'Save'),
  );
  if (done.reloads) pressed?.focus({ preventScroll: true });
}

addEventListener('input', ({ target }) => {
  if (target === part('query')) search(part('search') as HTMLFormElement, TYPING_PAUSE);
  if ((target as Element).closest('.edited')) isEdited = true;
});
addEventListener('beforeunload', (event) => isEdited && event.preventDefault());
addEventListener('submit', (event) => {
  const form = event.target as HTMLFormElement;
  if (form.id !== 'search' && !form.matches('.control')) return;
  event.preventDefault();
  if (form.id === 'search') search(form, 0);
  else if (!busy.has(form) || form.matches('.quiet')) void control(form, event.submitter);
});
// A slower double click, or a key that is held down.
const onceOnly = (event: Event, isRepeat: boolean): void => {
  if (isRepeat && (event.target as Element).matches('.once button')) event.preventDefault();
};
addEventListener('click', (event) => onceOnly(event, event.detail > 1));
addEventListener('keydown', (event) => onceOnly(event, event.repeat && event.key === 'Enter'));
addEventListener('popstate', () => {
  if (part('query')) (part('query') as HTMLInputElement).value = new URLSearchParams(location.search).get('q') ?? '';
  refreshIn(0);
});
part('message').addEventListener('click', () => say('', ''));
addEventListener('keydown', ({ key }) => key === 'Escape' && say('', ''));
document.addEventListener('visibilitychange', () => refreshIn(0));
tellOfArrival();
joinFrame();
refreshIn(Number(part('app').dataset.refresh));
