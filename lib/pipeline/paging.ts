/** `paginate`: asks for the next page of a list, until the list ends or repeats itself. */
import type { Document } from '../document/document.ts';
import { isJson, type Json, jsonTextOf, parseJson, queryJson } from '../document/json.ts';
import { visibleText } from '../document/visible-text.ts';
import { isMapping } from '../job/problem.ts';
import type { PagingRule } from '../job/request-schema.ts';
import { FORM_TYPE, type RequestTemplate } from '../job/request.ts';
import type { Novelty } from '../scope/depth.ts';
import { parseWebUrl, withoutFragment } from '../scope/url.ts';
import { excerpt } from '../text-file.ts';
import { fingerprint } from './changes/identity.ts';
import { steady } from './changes/sameness.ts';
import { anyOf } from './matching.ts';
import type { Extracted } from './records.ts';
import type { Link, NextRequest } from './valve-types.ts';

/** How a page was asked for. */
export interface Asked {
  isSeed?: boolean;
  request?: RequestTemplate;
  after?: Novelty;
}

export interface Paging {
  next: NextRequest[];
  /** It has the rows of the page before it, or of the first: many sites answer so past the end of a list. */
  isRepeat?: true;
  /** The list goes on, but has brought nothing for too long. */
  isEndless?: true;
}

export type Pager = (page: Document, asked: Asked, found: { records: Extracted[]; links: Link[] }) => Promise<Paging>;

type Request = Pick<NextRequest, 'url' | 'request'>;

/** An API that filters after it has paged gives empty pages on the way. */
const MOST_EMPTY_PAGES = 100;
const MOST_PAGES = 100_000;
const MOST_PAGES_WITHOUT_RECORDS = 10_000;
const MOST_BYTES = 2_000_000;
const OFFSET = /(?:offset|skip|start|from)$/i;
const HAS_MORE = /^has_?(?:more|next(?:_?page)?)$/i;
const CURSOR_NAME = /^(?:next_?(?:cursor|page|(?:page_?)?token|url|link)?|end_?cursor)$/i;

const stepsOf = (path: string): string[] => path.match(/[\w-]+/g) ?? [];

function withValueAt(json: Json | undefined, [step, ...rest]: string[], value: Json): Json {
  if (step === undefined) return value;
  if (Array.isArray(json)) return json.with(Number(step), withValueAt(json[Number(step)], rest, value));
  const fields = typeof json === 'object' ? json : undefined;
  return { ...fields, [step]: withValueAt(fields?.[step], rest, value) };
}

/** The parameters that hold a name: a form's if it has that field, and else the query's. */
function formWith(name: string, request: RequestTemplate | undefined): URLSearchParams | undefined {
  const form = request?.type === FORM_TYPE ? new URLSearchParams(request.body) : undefined;
  return form?.has(name) ? form : undefined;
}

function valueAt(place: string, { url, request }: Request): Json | undefined {
  if (place.startsWith('$')) return request?.body ? queryJson(parseJson(request.body), place)[0] : undefined;
  return (formWith(place, request) ?? new URL(url).searchParams).get(place) ?? undefined;
}

function withValue(place: string, value: Json, { url, request }: Request): Request {
  if (place.startsWith('$')) {
    if (!request?.body) throw new Error(`${place} is a path in a request's JSON, and this request has none`);
    return {
      url,
      request: { ...request, body: JSON.stringify(withValueAt(parseJson(request.body), stepsOf(place), value)) },
    };
  }
  const [form, target] = [formWith(place, request), new URL(url)];
  (form ?? target.searchParams).set(place, typeof value === 'object' ? JSON.stringify(value) : String(value));
  return { url: target.href, request: form ? { ...request, body: String(form) } : request };
}

/** Only a page that may be a list's is expected to be JSON. */
function foundIn(page: Document, path: string, isExpected: boolean): Json | undefined {
  const [value] = isJson(page) || (isExpected && !page.isHtml) ? queryJson(parseJson(jsonTextOf(page)), path) : [];
  return value === null || value === '' || value === false ? undefined : value;
}

/** Whether the answer says that it is the last, beside a cursor that stays set. That is said of paging forwards only. */
function saysLast(page: Document, cursor: string): boolean {
  if (/start|prev|before/i.test(stepsOf(cursor).at(-1) ?? '')) return false;
  const root = parseJson(jsonTextOf(page));
  const parent = /^(\$.*[^.])\.[\w-]+$/.exec(cursor)?.[1] ?? '$';
  return [root, ...queryJson(root, parent)].some(
    (part) => isMapping(part) && Object.entries(part).some(([name, value]) => value === false && HAS_MORE.test(name)),
  );
}

/** The paths, outside lists, at which an answer seems to name its next page. */
const cursorsIn = (json: Json, path = '$', depth = 0): string[] =>
  Object.entries<Json>(isMapping(json) && depth < 6 ? json : {}).flatMap(([name, value]) =>
    typeof value === 'string' && value && CURSOR_NAME.test(name)
      ? `${path}.${name}`
      : cursorsIn(value, `${path}.${name}`, depth + 1),
  );

/** A mistyped path would end a list at its first page, in silence. */
function checkPaths(page: Document, rules: PagingRule[]): void {
  const paths = rules.map(({ cursor, next }) => cursor ?? next ?? '');
  if (paths.length === 0 || !paths.every((path) => path.startsWith('$')) || !isJson(page)) return;
  const root = parseJson(jsonTextOf(page));
  const [likely] = paths.some((path) => queryJson(root, path).length > 0) ? [] : cursorsIn(root);
  if (likely && !saysLast(page, likely))
    throw new Error(`the answer has no ${paths[0]}. Did you mean ${excerpt(likely)}?`);
}

async function linkIn(page: Document, selector: string): Promise<string | undefined> {
  if (!page.isHtml) return undefined;
  const $ = (await import('../document/tree.ts')).treeOf(page);
  const chosen = $(selector).first();
  const href = chosen.attr('href') ?? chosen.find('a[href]').attr('href');
  return href && parseWebUrl(href, parseWebUrl($('base[href]').attr('href') ?? '', page.url)?.href)?.href;
}

async function nextBy(rule: PagingRule, page: Document, asked: Asked, rows: number): Promise<Request | undefined> {
  const own = { url: withoutFragment(page.url), request: asked.request };
  const isExpected = Boolean(rule.match ?? asked.after?.pages ?? asked.isSeed);
  if (rule.cursor) {
    const cursor = foundIn(page, rule.cursor, isExpected);
    return cursor === undefined || saysLast(page, rule.cursor) ? undefined : withValue(rule.into!, cursor, own);
  }
  if (rule.next) {
    const found = rule.next.startsWith('$') ? foundIn(page, rule.next, isExpected) : await linkIn(page, rule.next);
    const url = typeof found === 'string' ? parseWebUrl(found, page.url) : undefined;
    // A body is sent on only to the address that it was written for.
    const isSameAddress = url?.href.split('?')[0] === own.url.split('?')[0];
    return url && { url: withoutFragment(url.href), request: isSameAddress ? own.request : undefined };
  }
  const [current, isOffset] = [valueAt(rule.count!, own), OFFSET.test(rule.count!)];
  if (current === undefined && !isExpected) return undefined;
  const next = Number(current ?? (isOffset ? 0 : 1)) + (rule.step ?? ((isOffset && rows) || 1));
  if (!Number.isSafeInteger(next)) throw new Error(`${rule.count} is no whole number`);
  return withValue(rule.count!, typeof current === 'string' ? String(next) : next, own);
}

/** Stands for a page's rows or, in a job without records, for what it shows apart from its own number. */
function signOf(page: Document, { records, links }: Parameters<Pager>[2], counter: Json | undefined): string {
  if (records.length > 0) return fingerprint(records.map(({ fields }) => steady('', fields)).join());
  const [path] = page.url.split('?');
  const others = links.flatMap(({ url }) => (url.split('?')[0] === path ? [] : url));
  const words = (page.isHtml ? visibleText(page).text : page.textUpTo(MOST_BYTES)).split(/[^\p{L}\p{N}.]+/u);
  const isCounter = (word: string): boolean => Math.abs(Number(word) - Number(counter)) <= 1;
  return fingerprint([...words.filter((word) => !isCounter(word)), ...others].join(' '));
}

/** `makesRecords` says that a page without records has no rows. */
export function createPager(rules: PagingRule[], makesRecords: (url: string) => boolean): Pager {
  const compiled = rules.map((rule) => ({ rule, applies: anyOf(rule.match) }));
  return async (page, asked, found) => {
    const rows = found.records.length;
    const before = asked.after?.pages ? asked.after : undefined;
    const own = compiled.flatMap(({ rule, applies }) => (applies(page.url) ? rule : []));
    if (asked.isSeed && rows > 0) checkPaths(page, own);
    for (const rule of own) {
      const next = await nextBy(rule, page, asked, rows);
      if (!next && !before) continue;
      const sign = signOf(page, found, rule.count && valueAt(rule.count, { url: page.url, request: asked.request }));
      const isSame = sign === before?.sign || sign === before?.first;
      if (isSame && (rows > 0 || rule.count)) return { next: [], isRepeat: true };
      const isEmpty = rows === 0 && (isSame || makesRecords(page.url));
      if (!next || (isEmpty && rule.count)) continue;

      const [repeats, pages] = [isEmpty ? (before?.repeats ?? 0) + 1 : 0, (before?.pages ?? 0) + 1];
      if (repeats > MOST_EMPTY_PAGES || pages >= (rows > 0 ? MOST_PAGES : MOST_PAGES_WITHOUT_RECORDS))
        return { next: [], isEndless: true };
      const after: Novelty = {
        sign,
        repeats,
        first: before?.first ?? sign,
        pages,
        rows: Math.max(rows, before?.rows ?? 0),
        ...(rows < (before?.rows ?? 0) && { isShort: true }),
        ...(!rule.count && { isPromised: true }),
      };
      return { next: [{ ...next, hop: 'N', after }] };
    }
    return { next: [] };
  };
}
