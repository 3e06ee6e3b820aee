/** A long list shows a page at a time in its own view, its first rows in the overview, and many in a saved report. */
import { counted, figure } from '../../wording.ts';
import type { Listing, Window } from '../../query/catalog/queries.ts';
import { section } from '../html/elements.ts';
import { type Content, type Html, markup } from '../html/markup.ts';
import { type Address, changedPath, type Context, viewPath } from './context.ts';

export const PAGE_SIZE = 50;
export const SAVED_ROWS = 1000;
const PREVIEW_ROWS = 6;

export interface List<T> {
  id: string;
  title: string;
  noun: [one: string, many?: string];
  /** The view that has all of it. Without one it is paged wherever it stands. */
  view?: string;
  read(window: Window): Listing<T> | Promise<Listing<T>>;
  render(rows: Listing<T>['rows']): Content;
  /** Follows the count. */
  remark?: string;
  /** Stands above the rows, in the list's own view even if there are none. */
  lead?: Content;
  /** Even in its own view. */
  isHiddenIfEmpty?: boolean;
}

/** Reads the page that the address asks for, or the last if there are fewer. */
export async function readPage<T>(
  address: Address,
  id: string,
  read: List<T>['read'],
): Promise<Listing<T> & { pager: Content }> {
  const name = `${id}-page`;
  const asked = /^[1-9]\d{0,8}$/.test(address.parameters[name] ?? '') ? Number(address.parameters[name]) : 1;
  const at = async (page: number): Promise<Listing<T>> => read({ limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE });
  const found = await at(asked);
  const last = Math.max(1, Math.ceil(found.total / PAGE_SIZE));
  const page = Math.min(asked, last);
  const link = (label: string, to: number): Content =>
    to !== page &&
    to >= 1 &&
    to <= last &&
    markup`<a id="${id}-${label}" href="${changedPath(address, { [name]: to })}#${id}">${label}</a>`;
  const pager =
    last > 1 &&
    markup`<nav class="pager" aria-label="More ${id}">${link('First', 1)}${link('Previous', page - 1)}<small>Page ${figure(page)} of ${figure(last)}</small>${link('Next', page + 1)}${link('Last', last)}</nav>`;
  return { ...(page === asked ? found : await at(page)), pager };
}

export async function listSection<T>({ served, query }: Context, list: List<T>): Promise<Html | false> {
  const { id, title, noun, view, read, remark = '', lead } = list;
  const isPaged = served && (view === undefined || served.view === view);
  const { rows, total, pager } = isPaged
    ? await readPage(served, id, read)
    : { ...(await read({ limit: served ? PREVIEW_ROWS : SAVED_ROWS, offset: 0 })), pager: undefined };
  if (total === 0 && (!served?.view || list.isHiddenIfEmpty)) return false;
  const isCut = !isPaged && rows.length < total;
  const extent = `${isCut ? `The first ${figure(rows.length)} of ` : ''}${counted(total, ...noun)}${remark}`;
  const rest = served
    ? markup`<p class="pager"><a id="${id}-all" href="${viewPath(served, view ?? '', { q: query })}#${id}">All ${counted(total, ...noun)}</a></p>`
    : markup`<p class="pager"><small>"gossamer serve" and "gossamer export" have them all.</small></p>`;
  const found = query && view !== undefined ? ` for “${query}”` : '';
  return section(id, title, extent + found, [lead, rows.length > 0 && list.render(rows), pager, isCut && rest]);
}
