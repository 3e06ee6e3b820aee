/** What the console's page and the frame say to one another. */
import type { Marks } from '../../pipeline/pointing/point.ts';

/** The attribute that has each element's place in the extractors' own tree. */
export const PLACE = 'data-gossamer-place';

/** Without a place, the frame says that it is ready for its marks. */
export interface FromFrame {
  place?: number;
}

export type ToFrame = Marks;
