/** What someone has pointed at, as selectors. It is plain JSON. */
import type { FieldRule } from '../../job/field-schema.ts';

export interface Column {
  name: string;
  rule: FieldRule;
  /** It tells one row from another. */
  isKey?: boolean;
  /** Its name and rule as they were picked, in JSON, once either has been edited. */
  firstAs?: string;
}

export type Paging = { next: string } | { count: string };

export interface Picks {
  /** The items of the list. */
  each?: string;
  columns: Column[];
  /** Within an item, the link to its own page. */
  link?: string;
  /** What is taken from that page. */
  details: Column[];
  paging?: Paging;
  /** A button that brings more items, for a browser to press. */
  more?: string;
  /** The parts of a page that is watched. */
  regions: Column[];
  ignored: string[];
}

export const noPicks = (): Picks => ({ columns: [], details: [], regions: [], ignored: [] });

export type ColumnKind = 'columns' | 'details' | 'regions';

/** What a click picks. */
export type Tool = 'item' | 'column' | 'next' | 'link' | 'detail' | 'region' | 'ignored';

/** A list that a page may be about. */
export interface Proposal {
  each: string;
  count: number;
  /** The start of its first item. */
  sample: string;
}
