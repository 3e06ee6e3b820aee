/** The only script of a page that is pointed at. It says which element was chosen, and outlines those that are picked. */
/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import { type FromFrame, PLACE, type ToFrame } from './messages.ts';

const [MARK, CURSOR] = ['data-gossamer-mark', 'data-gossamer-cursor'];
const LONG_STEP = 10;

const all = (selector: string): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(selector)];
const tell = (message: FromFrame): void => parent.postMessage(message, '*');
const voice = document.createElement('gossamer-voice');
let cursor: Element | undefined;
/** The way back from an element that was widened. */
let narrower: Element[] = [];
let hasScrolled = false;

const showsSomething = (element: Element): boolean =>
  element.localName === 'img' ||
  [...element.childNodes].some((node) => node instanceof Text && node.data.trim() !== '');

function moveTo(element: Element | undefined): void {
  cursor?.removeAttribute(CURSOR);
  (cursor = element)?.setAttribute(CURSOR, '');
}

/** A link is often laid over a whole card, and what is meant is the text under it. */
function elementAt({ clientX: x, clientY: y }: MouseEvent): Element | undefined {
  const [top, ...below] = document.elementsFromPoint(x, y).filter((element) => element.hasAttribute(PLACE));
  const isHit = (element: Element): boolean =>
    showsSomething(element) &&
    [...element.getClientRects()].some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
  if (!top || isHit(top)) return top;
  return below.find((element) => !element.contains(top) && isHit(element)) ?? top.closest('svg')?.parentElement ?? top;
}

function isStop(element: Element): boolean {
  if (!showsSomething(element) && !(element.matches('a, button') && !element.textContent.trim())) return false;
  const { width, height, right } = element.getBoundingClientRect();
  return width > 1 && height > 1 && right > 0 && getComputedStyle(element).visibility === 'visible';
}

const follows = (element: Element, other: Element): boolean =>
  Boolean(other.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING);

function stopFor(key: string): Element | undefined {
  const stops = all(`body [${PLACE}]`).filter(isStop);
  const items = all(`[${MARK}~=item]`);
  const start = items[0] ?? all('h1')[0] ?? all('main')[0] ?? document.body;
  const from = (element: Element): number => stops.findIndex((stop) => stop === element || follows(stop, element));
  const last = items.at(-1);
  if (key === 'End') return (last && stops.find((stop) => follows(stop, last) && !last.contains(stop))) ?? stops.at(-1);
  if (key === 'Home' || !cursor) return stops[from(start)] ?? stops[0];
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: LONG_STEP, PageUp: -LONG_STEP }[key]!;
  return stops[Math.max(0, Math.min(stops.length - 1, from(cursor) + step))];
}

function goTo(element: Element | null | undefined): void {
  if (!element?.hasAttribute(PLACE)) return;
  moveTo(element);
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const words = element.getAttribute('alt') ?? element.ariaLabel ?? (element as HTMLElement).innerText;
  voice.textContent = words?.trim().slice(0, 200) || 'A part without text';
}

const pick = (element: Element | undefined): void => element && tell({ place: Number(element.getAttribute(PLACE)) });

function onKey(event: KeyboardEvent): void {
  const { key } = event;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (key === 'Enter' || key === ' ') {
    if (!event.repeat) pick(cursor);
  } else if (key === 'ArrowLeft') {
    if (cursor && cursor !== document.body) narrower.push(cursor);
    goTo(cursor === document.body ? cursor : cursor?.parentElement?.closest(`[${PLACE}]`));
  } else if (key === 'ArrowRight') goTo(narrower.pop());
  else if (/^(?:Arrow|Page)(?:Up|Down)$|^Home$|^End$/.test(key)) {
    narrower = [];
    goTo(stopFor(key));
  } else return;
  event.preventDefault();
}

function mark(marks: ToFrame): void {
  const byPlace = new Map(all(`[${PLACE}]`).map((element) => [Number(element.getAttribute(PLACE)), element]));
  for (const element of all(`[${MARK}]`)) element.removeAttribute(MARK);
  for (const [kind, places] of Object.entries(marks))
    for (const element of places.flatMap((place) => byPlace.get(place) ?? []))
      element.setAttribute(MARK, `${element.getAttribute(MARK) ?? ''} ${kind}`);
  const top = all(`[${MARK}]`)[0]?.getBoundingClientRect().top ?? 0;
  if (!hasScrolled && top > innerHeight / 2) scrollBy({ top: top - 60, behavior: 'instant' });
  hasScrolled = true;
}

/** No script of the page's own is there to close a dialog or end a loading screen. */
function uncover(): void {
  const whole = document.body.textContent.length;
  for (const element of all('body *')) {
    if (getComputedStyle(element).position !== 'fixed') continue;
    const { width, height } = element.getBoundingClientRect();
    const covers = width * height > (innerWidth * innerHeight) / 4;
    if (covers && element.textContent.length < whole / 2) element.style.setProperty('display', 'none', 'important');
  }
}

addEventListener('mousemove', (event) => moveTo(elementAt(event)));
addEventListener('mousedown', (event) => {
  event.preventDefault();
  voice.focus({ preventScroll: true });
});
addEventListener('click', (event) => {
  event.preventDefault();
  narrower = [];
  moveTo(elementAt(event));
  if (event.detail < 2) pick(cursor);
});
for (const type of ['auxclick', 'submit', 'dragstart']) addEventListener(type, (event) => event.preventDefault());
addEventListener('keydown', onKey);
addEventListener('message', ({ source, data }) => source === parent && mark(data as ToFrame));
addEventListener('DOMContentLoaded', () => {
  // The page is one stop for the Tab key.
  for (const element of all('body, body *')) element.tabIndex = -1;
  for (const element of all('details')) element.setAttribute('open', '');
  Object.assign(voice, {
    tabIndex: 0,
    role: 'application',
    ariaLive: 'polite',
    ariaLabel: 'Arrow keys move through the page, and Enter picks',
  });
  voice.addEventListener('focus', () => cursor ?? goTo(stopFor('Home')));
  document.documentElement.append(voice);
  uncover();
  tell({});
});
addEventListener('load', uncover);
