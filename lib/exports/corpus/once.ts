/** Chooses the pages that stay out of a corpus, so that it has each document once. The choice does not depend on their order. */
import { isView } from '../../scope/shapes.ts';
import type { LeftOutPage } from './left-out.ts';
import type { PageEntry } from './pages.ts';
import { type Lines, shareIn, type SignedPage, signsOf } from './signs.ts';
import { echoesTitle, type Site, siteOf } from './site.ts';
import { unlistedTest, viewTest } from './views.ts';

/** Shorter texts are the same by chance, as a notice or a caption is, so their titles must agree too. */
const LONG_TEXT = 500;
/** How much of a page's text other pages must have: its canonical page, or the pages that it puts together. */
const [IN_CANONICAL, IN_PARTS] = [0.85, 0.95];
/** How much of a page must be in another to be a part of it. */
const IN_WHOLE = 0.7;
/** A line that so many pages have as their longest tells none of them. */
const MOST_WITH_PROBE = 4;
const EDITION = /(?<![a-z])(?:print(?:able|view)?|amp)(?![a-z])/i;

const isEdition = ({ url }: SignedPage): boolean => EDITION.test(url.replace(/^\w+:\/\/[^/]+/, ''));
/** A variant's page has the text of its product, and a SKU or a price of its own. */
const addsRecords = (page: SignedPage, other: SignedPage): boolean =>
  page.records !== undefined && page.records !== other.records;

/** The page that is likeliest to be the original comes first. */
function byStanding(site: Site): SignedPage[] {
  const named = new Set(site.pages.map(({ canonical }) => site.at(canonical)));
  const ranked = site.pages.map((page) => {
    const { url, isNoindex } = page;
    const faults = [
      isView(url) || isEdition(page),
      !named.has(page),
      isNoindex,
      url.includes('?'),
      !url.startsWith('https:'),
    ];
    return { page, rank: faults.reduce((sum, isFault) => 2 * sum + Number(isFault), 0) };
  });
  return ranked
    .sort((a, b) => a.rank - b.rank || a.page.url.length - b.page.url.length || (a.page.url < b.page.url ? -1 : 1))
    .map(({ page }) => page);
}

function byProbe(pages: SignedPage[]): Map<number, SignedPage[]> {
  const holders = new Map<number, SignedPage[]>();
  for (const page of pages)
    for (const probe of page.probes) {
      const known = holders.get(probe);
      if (!known) holders.set(probe, [page]);
      else if (known.length <= MOST_WITH_PROBE) known.push(page);
    }
  return holders;
}

/** Returns the pages that are left out, by their URLs. `linesOf` is asked as it is needed, so lines may lie on disk. */
export function chooseLeftOut<Page extends SignedPage>(
  all: Page[],
  linesOf: (page: Page) => Lines,
): Map<string, LeftOutPage> {
  // Requests with different bodies share their URL, so leaving it out would lose them all.
  const counts = new Map<string, number>();
  for (const { url } of all) counts.set(url, (counts.get(url) ?? 0) + 1);
  const pages = all.filter(({ url }) => counts.get(url) === 1);
  const site: Site = siteOf(pages, linesOf);
  const leftOut = new Map<string, LeftOutPage>();
  const isIn = ({ url }: SignedPage): boolean => !leftOut.has(url);
  const copy = ({ url }: SignedPage, original?: SignedPage): void =>
    void leftOut.set(url, { url, reason: 'copy', ...(original && { original: original.url }) });
  const isUnlisted = unlistedTest(site);
  for (const { url } of pages.filter(viewTest(site, isUnlisted))) leftOut.set(url, { url, reason: 'view' });
  const whole = byStanding(site).filter((page) => isIn(page) && page.text);

  const firsts = new Map<string, SignedPage>();
  for (const page of whole) {
    const titled = `${page.text} ${page.title} ${page.records}`;
    const first = firsts.get(page.text!);
    const agrees = first && (page.letters >= LONG_TEXT || (isEdition(page) && echoesTitle(page, first)));
    const original = firsts.get(titled) ?? (agrees && !addsRecords(page, first) ? first : undefined);
    if (original) copy(page, original);
    else firsts.set(titled, page).set(page.text!, first ?? page);
  }

  // A canonical link is believed only as far as the text bears it out: sites name their home page, or a list's first.
  for (const page of whole.filter(isIn).reverse()) {
    const named = site.at(page.canonical);
    const original = site.at(named && leftOut.get(named.url)?.original) ?? named;
    if (!original || original === page || !isIn(original) || addsRecords(page, original)) continue;
    const isAlike = page.letters >= LONG_TEXT || echoesTitle(page, original);
    if (isAlike && shareIn(site.linesOf(page), [site.linesOf(original)]) >= IN_CANONICAL) copy(page, original);
  }

  const holders = byProbe(whole.filter(isIn));
  for (const page of whole.filter(isIn).reverse()) {
    if (page.records) continue;
    const lines = site.linesOf(page);
    const found = new Set<SignedPage>();
    for (let at = 0; at < lines.length; at += 2) {
      const some = holders.get(lines[at]!) ?? [];
      if (some.length <= MOST_WITH_PROBE) for (const other of some) if (other !== page && isIn(other)) found.add(other);
    }
    // Two editions of a manual differ in little, and that little matters. So only a print view is a near copy of one page.
    const isMarked = isEdition(page) || isUnlisted(page);
    const smaller = [...found].filter(({ letters }) => isMarked || letters < page.letters * IN_WHOLE);
    if (smaller.reduce((sum, { letters }) => sum + letters, 0) < page.letters * IN_PARTS) continue;
    const parts = smaller.filter((part) => isMarked || shareIn(site.linesOf(part), [lines]) >= IN_WHOLE);
    if (shareIn(lines, parts.map(site.linesOf)) >= IN_PARTS) copy(page, parts.length === 1 ? parts[0] : undefined);
  }
  return leftOut;
}

/** Whether a page is left out whatever the other pages are. A sink sees a run a few pages at a time, and can ask no more. */
export function isPlainlyView(entry: PageEntry, isSeed: boolean): boolean {
  const { signs, lines } = signsOf(entry);
  return chooseLeftOut([{ ...signs, url: entry.url, isSeed }], () => lines).size > 0;
}
