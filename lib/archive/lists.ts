/** The list that a page belongs to. Its later pages are reached from its first in every run. */
import { hasCursor, listOfUrl, turnsPage } from '../scope/lists.ts';
import type { Entry, Outcome } from './outcome.ts';
import { verdictOf } from './verdict.ts';

/** Requests to one URL are told apart by their ids. A page that is no part of a list is a list of one. */
export const listOf = ({ list, request, id, url }: Entry): string => list ?? (request ? id : listOfUrl(url));

export const listsRecords = ({ pageState }: Outcome): boolean =>
  pageState?.records?.some(({ type }) => type !== 'article') === true;

/** It was reached by paging, by a valve or from a card, or by a link from another page of its list. */
export const followsList = ({ list, after, via, url }: Entry): boolean =>
  (list ?? after?.shown) !== undefined || (via !== undefined && turnsPage(via, url));

/** Whether only its list, or for a request the job, says that a page exists. A cursor of the last run is no page of this one. */
export const isLaterPage = (page: Outcome): boolean =>
  (page.list ?? page.request ?? page.after?.shown) !== undefined || (listsRecords(page) && followsList(page));

/** Whether a list may have rows that a page should have given or led to. Numbered pages may end in a 404, and cursors not. */
export function breaksList(page: Outcome): boolean {
  const { lack } = verdictOf(page);
  if (!lack || page.card) return false;
  const isMissing = lack.cause === 'broken' || page.notes?.includes('soft-404');
  return !isMissing || hasCursor(page.url) || page.after?.isPromised === true;
}

/** Whether what a page says of its records may yet be amended, once it is known which have moved. */
export const isProvisional = ({ changes, pageState, at }: Outcome): boolean =>
  Boolean(
    changes?.some(({ key, change }) => key && change !== 'changed') ||
    pageState?.records?.some(({ lastSeen }) => lastSeen < at),
  );
