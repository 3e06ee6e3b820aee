/** Runs in the page: carries the rows that a list has dropped from one copy of the page into the next. */

/** What brought the change about. Without `pressed`, the selector of a control, it was a scroll. */
export interface Turn {
  pressed?: string;
}

interface Row {
  element: Element;
  /** Its texts and the targets of its links. */
  words: string[];
  key: string;
}

/** Marks a list that has dropped rows, and those rows. They are attributes so that they outlast a postback. */
export const [LIST, KEPT] = ['data-gossamer-list', 'data-gossamer-kept'];
const NO_ROW = /^(?:TD|TH|THEAD|TFOOT|SCRIPT|STYLE|NOSCRIPT|TEMPLATE|SELECT|OPTION|BUTTON|NAV|svg|HEAD|BODY)$/;
const ALWAYS_ROW = 'tr,li,article,[role=row],[role=listitem]';
const PLACEHOLDER = /^(?:(?:loading|please wait)\b.{0,20}|[\s.…–—-]*)$/i;
/** One of a few boxes that has this share of their text holds the list, and is no row of it. */
const HOLDER_SHARE = 0.7;
/** A single box that a press replaces is a page of its own if it has this much text. */
const LEAST_PAGE = 80;

const lengthOf = (element: Element): number => element.textContent.length;

function rowOf(element: Element): Row {
  const words: string[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  for (let node: Node | null = element; node; node = walker.nextNode()) {
    const word = node.nodeName === 'A' ? (node as Element).getAttribute('href') : node.nodeValue?.trim();
    const isCode = /^(?:SCRIPT|STYLE)$/.test(node.parentNode?.nodeName ?? '');
    if (word && !isCode && !PLACEHOLDER.test(word) && !/^(?:javascript:|#$)/.test(word)) words.push(word);
  }
  return { element, words, key: words.join('\n') };
}

const rowsIn = (box: Element): Row[] =>
  [...box.children]
    .filter(({ nodeName }) => !NO_ROW.test(nodeName))
    .map(rowOf)
    .filter(({ key }) => key);

/** What the rows of one list have in common. */
const kindOf = (element: Element): string =>
  element.matches(ALWAYS_ROW)
    ? element.nodeName
    : `${element.nodeName} ${element.classList[0]?.replace(/\d+/g, '') ?? element.firstElementChild?.nodeName}`;

/** The rows by their names. A name is a row's first link, or after a scroll its first word, if no other row has that. */
function byName(rows: Row[], { pressed }: Turn): Map<string, Row | undefined> {
  const named = new Map<string, Row | undefined>();
  for (const row of rows) {
    const link = row.element.querySelector('a[href]:not([href^="javascript:"],[href="#"])')?.getAttribute('href');
    const word = row.words.find((one) => one !== link && /\p{L}/u.test(one));
    const name = pressed && !link ? undefined : `${link} ${word}`;
    if (name && (link ?? word)) named.set(name, named.has(name) ? undefined : row);
  }
  return named;
}

/** Pairs each old row with the row that it is now: the same, or one that has been filled in or brought up to date. */
function pair(olds: Row[], news: Row[], turn: Turn): Map<Row, Row> {
  const pairs = new Map<Row, Row>();
  const free = new Set(news);
  const take = (old: Row | undefined, now: Row | undefined): unknown =>
    old && now && !pairs.has(old) && free.delete(now) && pairs.set(old, now);
  const alike = new Map<string, Row[]>();
  for (const row of news) alike.set(row.key, [...(alike.get(row.key) ?? []), row]);
  for (const old of olds) take(old, alike.get(old.key)?.shift());
  const shown = olds.filter(({ element }) => !element.hasAttribute(KEPT));
  const named = byName(news, turn);
  for (const [name, old] of byName(shown, turn)) take(old, named.get(name));
  for (const [at, old] of shown.entries())
    if (old.words.every((word) => news[at]?.words.includes(word))) take(old, news[at]);
  return pairs;
}

/** Whether the rows that are gone were a list's, and not boxes of the layout whose content has changed. */
function areOfList(gone: Row[], hasShifted: boolean): boolean {
  const kinds = new Map<string, number[]>();
  for (const { element } of gone)
    kinds.set(kindOf(element), [...(kinds.get(kindOf(element)) ?? []), lengthOf(element)]);
  return [...kinds.values()].some((lengths) => {
    if (lengths.length === 1) return hasShifted;
    return lengths.length > 3 || Math.max(...lengths) < HOLDER_SHARE * lengths.reduce((sum, length) => sum + length);
  });
}

/** Whether a press has put another in the place of a list's only row, or of a box that is a page of text. */
const isReplaced = ({ element, words }: Row, next: Row): boolean =>
  element.matches(ALWAYS_ROW) || (lengthOf(element) >= LEAST_PAGE && !words.some((word) => next.words.includes(word)));

/** Puts the old rows first, in their order, and then the new ones. Returns how many are new. */
function join(box: Element, olds: Row[], news: Row[], pairs: Map<Row, Row>, { pressed }: Turn): number {
  const paired = new Set(pairs.values());
  // A list that reuses its elements goes round them, so after a scroll the new rows begin behind the last old one.
  const start = pressed ? 0 : news.indexOf(pairs.get(olds.at(-1)!)!) + 1;
  const fresh = [...news.slice(start), ...news.slice(0, start)].filter((row) => !paired.has(row));
  const earlier = olds.map((old) => pairs.get(old) ?? (old.element.setAttribute(KEPT, ''), old));
  const footer = pressed && fresh.length > 0 && earlier.at(-1) === news.at(-1) ? earlier.splice(-1) : [];
  const place = box.insertBefore(box.ownerDocument.createTextNode(''), news[0]?.element ?? box.firstChild);
  for (const { element } of [...earlier, ...fresh, ...footer]) place.before(element);
  box.setAttribute(LIST, '');
  return fresh.length;
}

function counterpartOf(child: Element, box: Element): Element | undefined {
  const sameId = child.id ? [...box.children].find(({ id }) => id === child.id) : undefined;
  const alike = (parent: Element, isAlike: (other: Element) => boolean): Element | undefined =>
    [...parent.children].filter(isAlike)[[...child.parentElement!.children].filter(isAlike).indexOf(child)];
  return (
    sameId ??
    alike(box, (other) => kindOf(other) === kindOf(child)) ??
    alike(box, ({ nodeName }) => nodeName === child.nodeName)
  );
}

/** Adds to `now` the rows of `old` that it lacks. Returns how many rows have come in their place. */
export function keepRows(old: Element, now: Element, turn: Turn): number {
  const isList = old.hasAttribute(LIST);
  if (!isList && old.textContent === now.textContent && !old.querySelector(`[${LIST}]`)) return 0;
  const { pressed } = turn;
  const isPager = ({ element }: Row): boolean =>
    pressed !== undefined && (element.matches(pressed) || element.querySelector(pressed) !== null);
  const [allOld, allNew] = [rowsIn(old), rowsIn(now)];
  const allPairs = pair(allOld, allNew, turn);
  // The row with the control is no part of the list, unless the rows have a control each.
  const pagers = [allOld, allNew].map((rows) => rows.filter(isPager)).flatMap((rows) => (rows.length > 2 ? [] : rows));
  const olds = allOld.filter((row) => !pagers.includes(row) && !pagers.includes(allPairs.get(row)!));
  const news = allNew.filter((row) => !pagers.includes(row));
  const pairs = new Map(olds.flatMap((row) => (allPairs.has(row) ? [[row, allPairs.get(row)!] as const] : [])));
  const gone = olds.filter((row) => !pairs.has(row));
  const hasShifted =
    pairs.size > 1 &&
    gone[0] === olds[0] &&
    [...pairs].every(
      ([row, next]) => news.indexOf(next) < olds.indexOf(row) && kindOf(row.element) === kindOf(gone[0]!.element),
    );
  const followers = new Map([...allPairs].map(([row, next]) => [row.element, next.element]));
  const followerOf = (child: Element): Element | undefined => followers.get(child) ?? counterpartOf(child, now);
  const hasDropped = isList || areOfList(gone, hasShifted);
  const dropped = new Set(hasDropped ? gone.map(({ element }) => element) : []);
  const inner = [...old.children].flatMap((child) => (dropped.has(child) ? [] : { child, next: followerOf(child) }));
  const fresh = inner.reduce((sum, { child, next }) => sum + (next ? keepRows(child, next, turn) : 0), 0);
  if (hasDropped) return fresh + join(now, olds, news, pairs, turn);
  const next = pressed && gone.length === 1 && !now.querySelector(`[${LIST}]`) && followerOf(gone[0]!.element);
  return next && isReplaced(gone[0]!, rowOf(next)) ? join(now, olds, news, pairs, turn) : fresh;
}
