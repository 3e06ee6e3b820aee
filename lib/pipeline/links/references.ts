/** What a response refers to, before it is resolved. */
import type { LinkNote } from '../../notes.ts';

export const MAX_LINKS = 50_000;

/** Repeats count here, so that a page of one link a million times is cut short too. */
const MAX_REFERENCES = 200_000;
export const MAX_REFERENCE_LENGTH = 8_192;

export interface LinkOptions {
  /** A fragment such as `#/about` names a page of its own. */
  routes?: boolean;
  embeds: boolean;
  nofollow?: 'page' | 'all' | 'none';
}

export interface References {
  pages: string[];
  embeds: string[];
  /** Links marked `rel=nofollow`, where the job obeys that. */
  unfollowed: string[];
  base?: string;
  /** Where a `meta` element sends the browser. */
  refresh?: string;
  title?: string;
  noindex: boolean;
  nofollow: boolean;
  notes: Set<LinkNote>;
}

export const isFull = ({ pages, embeds, unfollowed }: References): boolean =>
  pages.length + embeds.length + unfollowed.length >= MAX_REFERENCES;

export function addReference(
  found: References,
  kind: 'pages' | 'embeds' | 'unfollowed',
  reference: string | undefined,
): void {
  if (reference === undefined) return;
  // An empty source, or one that points into the page itself, loads nothing.
  if (kind === 'embeds' && /^\s*(?:#|$)/.test(reference)) return;
  if (isFull(found)) found.notes.add('too-many-links');
  else if (reference.length <= MAX_REFERENCE_LENGTH) found[kind].push(reference);
  else if (!/^\s*(?:data|javascript):/i.test(reference)) found.notes.add('overlong-link');
}

export function addEmbeds(found: References, references: Iterable<string>): void {
  for (const reference of references) {
    addReference(found, 'embeds', reference);
    if (found.notes.has('too-many-links')) return;
  }
}
