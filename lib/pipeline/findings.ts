import type { Note } from '../notes.ts';
import type { Change, DroppedRecords, PageState } from './records.ts';
import type { Link, NextRequest, ValveError } from './valve-types.ts';

/** What the valves make of a page. */
export interface Findings {
  links: Link[];
  /** What paging, a valve or a card asks for. */
  next?: NextRequest[];
  /** The links that `nofollow` keeps the crawl from. */
  unfollowed?: string[];
  /** What to hand back as `before` in the next run. It replaces what there was, also when it is absent. */
  pageState?: PageState;
  changes: Change[];
  /** The answer looks like a bot challenge or a refusal. */
  blocked?: true;
  /** The page had records and now gives none, or mere shells of them. The last good ones are kept. */
  vanished?: true;
  /** The fields that a new layout hides. Their last good values are kept. */
  lostFields?: string[];
  /** Why a filter or a valve dropped the page. */
  refused?: string;
  /** Known only where an extractor read the page. */
  title?: string;
  /** By the name of the filter or valve. */
  dropped: Record<string, number>;
  droppedRecords?: DroppedRecords;
  errors: ValveError[];
  notes: Note[];
}
