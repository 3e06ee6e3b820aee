/** The pages that stay out of a corpus and its search, and how they are counted. */
import { counted } from '../../wording.ts';

export interface LeftOutPage {
  url: string;
  /** A `copy` has the text of other pages. A `view` is a site's tool, such as a history, an index or a form. */
  reason: 'copy' | 'view';
  /** The page that stands for it, where there is just one. */
  original?: string;
}

export interface LeftOutCounts {
  copies: number;
  views: number;
}

/** A sentence, or nothing if no page was left out. */
export function describeLeftOut({ copies, views }: LeftOutCounts): string {
  const kinds = [copies > 0 && counted(copies, 'copy', 'copies'), views > 0 && counted(views, 'tool view')];
  return copies + views > 0 ? `Left out ${kinds.filter(Boolean).join(' and ')}, which the archive still has.` : '';
}
