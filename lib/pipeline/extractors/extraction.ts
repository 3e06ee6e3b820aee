import type { ErrorPage } from '../error-pages/index.ts';
import type { Extracted } from '../records.ts';
import type { ValveError } from '../valve-types.ts';

export interface Extraction {
  records: Extracted[];
  errors: ValveError[];
  /** `article` has not found all of its text. */
  lacksText?: boolean;
  /** The other page that it names with `rel=canonical`. */
  canonical?: string;
  /** What the page turned out to be. It has no records then. */
  errorPage?: ErrorPage;
}
