/** A run's pages as the rules for views and copies look them up. */
import { createCanonicalForm } from '../../scope/canonical.ts';
import type { Lines, SignedPage } from './signs.ts';

export interface Site<Page extends SignedPage = SignedPage> {
  pages: Page[];
  /** The page at a URL, however that is spelt. */
  at(url: string | undefined): Page | undefined;
  linesOf(page: Page): Lines;
}

export function siteOf<Page extends SignedPage>(pages: Page[], linesOf: (page: Page) => Lines): Site<Page> {
  const canonicalForm = createCanonicalForm([]);
  const keyOf = (url: string): string => {
    const parsed = new URL(url);
    return canonicalForm(parsed).replace(/^https?:/, '') + (/^#[!/]/.test(parsed.hash) ? parsed.hash : '');
  };
  const byUrl = new Map(pages.map((page) => [keyOf(page.url), page]));
  return { pages, linesOf, at: (url) => (url === undefined ? undefined : byUrl.get(keyOf(url))) };
}

const wordsIn = (title: string): string[] => title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether a page's title has the words of another's, leaving aside what follows a separator, as a site's name does. */
export function echoesTitle(page: SignedPage, other: SignedPage): boolean {
  const words = new Set(wordsIn(page.title));
  return wordsIn(other.title.split(/\s[|\-–—·•»[]/, 1)[0]!).every((word) => words.has(word));
}
