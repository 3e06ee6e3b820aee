/** What the valves hand on, besides records. */
import type { RequestTemplate } from '../job/request.ts';
import type { Novelty } from '../scope/depth.ts';
import type { Extracted } from './records.ts';

export interface Link {
  /** Absolute, HTTP or HTTPS, without a fragment. */
  url: string;
  hop: 'L' | 'E';
  /** Only a valve makes these. */
  request?: RequestTemplate;
}

export interface ValveError {
  valve: string;
  message: string;
}

/** The part of a row that a list's page gives. The page that it links to gives the rest. A stored format. */
export interface Card extends Extracted {
  /** Tells it from other cards that link to the same page. */
  id: string;
}

/** A request that a page's own markup does not make. `N` is the next page of a list, and `F` the page of a card. */
export interface NextRequest {
  url: string;
  hop: 'L' | 'N' | 'F';
  request?: RequestTemplate;
  card?: Card;
  after?: Novelty;
}
