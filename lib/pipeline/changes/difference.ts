/**
 * How the content of two versions of a page differs. Both are read with today's readers, so an improvement of ours is
 * never a change.
 */
import type { Document } from '../../document/document.ts';
import { isJson } from '../../document/json.ts';
import { kindOf } from '../../document/kind.ts';
import { collapse } from '../../document/visible-text.ts';
import { MAX_READ_BYTES } from '../../fetch/body/body.ts';
import type { PageMarkdown } from '../../markdown/types.ts';
import { runTask } from '../../threads/index.ts';
import { isFeed } from '../links/syntax.ts';
import { type FileLink, fileLinksIn, movedLink } from './file-links.ts';
import { partsOf } from './file-parts.ts';
import { orderedJsonTask } from './json-task.ts';
import { excerpts, readText, signOf } from './page-text.ts';
import { withSteadyUrls } from './sameness.ts';
import { withoutTrails } from './trail.ts';

export interface Pair<T> {
  from: T;
  to: T;
}

export interface Difference {
  /** The passage before and after. */
  shown: Pair<string>;
  /** The whole texts, for the sinks' rules. */
  whole: Pair<string>;
}

/** Takes what the job ignores out of a text. */
type Mask = (text: string) => string;

const LARGEST_JSON = 10_000_000;

const map = <T, U>({ from, to }: Pair<T>, change: (value: T) => U): Pair<U> => ({ from: change(from), to: change(to) });
const isSame = <T>({ from, to }: Pair<T>, keyOf: (value: T) => string): boolean => keyOf(from) === keyOf(to);
const both = async <T, U>({ from, to }: Pair<T>, read: (value: T) => Promise<U>): Promise<Pair<U>> => ({
  from: await read(from),
  to: await read(to),
});

const ofTexts = (whole: Pair<string>): Difference | undefined =>
  isSame(whole, signOf) ? undefined : { whole, shown: excerpts(whole.from, whole.to) };

/** Numbers are data here, so `1.234` is not `1234`. A pattern to ignore may be written with or without spaces. */
async function ofJson(pages: Pair<Document>, whole: Pair<string>, mask?: Mask): Promise<Difference | undefined> {
  const ordered = async (isSpaced: boolean): Promise<Pair<string>> =>
    map(await both(pages, (page) => runTask(orderedJsonTask, page, isSpaced)), mask ?? String);
  const spaced = await ordered(true);
  const spellings = [spaced, ...(mask ? [whole, await ordered(false)] : [])];
  if (spellings.some((texts) => isSame(texts, withSteadyUrls))) return undefined;
  return { whole, shown: excerpts(spaced.from, spaced.to) };
}

/** A change is looked at again for what the job ignores, and a file is costly to convert. */
const conversions = new WeakMap<Document, Promise<PageMarkdown>>();

async function markdownOf(page: Document): Promise<PageMarkdown> {
  const { toMarkdown } = await import('../../markdown/index.ts');
  if (!conversions.has(page)) conversions.set(page, toMarkdown(page));
  return conversions.get(page)!;
}

async function ofFiles(
  pages: Pair<Document>,
  kind: 'pdf' | 'office',
  mask: Mask = collapse,
): Promise<Difference | undefined> {
  const [read, parts] = [await both(pages, markdownOf), map(pages, ({ body }) => partsOf(body, kind))];
  const whole = map(read, ({ markdown }) => mask(markdown));
  const isRead = !read.from.problem && !read.to.problem;
  // A limit on time may have stopped the reading of one version and not of the other.
  if (read.from.problem !== read.to.problem && isSame(parts, ({ all }) => all)) return undefined;
  const signs = map(parts, ({ pictures, all }) =>
    isRead ? `pictures, fingerprint ${pictures}` : `content that is not text, fingerprint ${all}`,
  );
  return ofTexts(whole) ?? (isSame(signs, String) ? undefined : { whole, shown: signs });
}

function ofLinks(pages: Pair<Document>, whole: Pair<string>, mask: Mask = String): Difference | undefined {
  /** A link is ignored with its words, or as far as a pattern matches its address. */
  const masked = (link: FileLink): FileLink[] =>
    link.words && !mask(link.words) ? [] : [{ ...link, steady: mask(link.url) ? mask(link.steady) : '' }];
  const { from, to } = map(pages, (page) => fileLinksIn(page).flatMap(masked));
  const moved = movedLink(from, to);
  return (
    moved && { whole, shown: map(moved, ({ words, url }) => `${words.slice(0, 200)} (${url.slice(0, 2000)})`.trim()) }
  );
}

const BUILD_DATE = /<(lastBuildDate|pubDate|updated|dc:date)>[^<]{0,100}<\/\1>/g;

/** A feed may be dated anew whenever it is made. The dates of its items count. */
const withoutBuildDate = (feed: string): string =>
  feed.replace(/^[^]*?(?=<(?:item|entry)[\s>]|$)/, (head) => head.replace(BUILD_DATE, ''));

function ofHtml(pages: Pair<Document>, whole: Pair<string>, mask: Mask = String): Difference | undefined {
  const difference = ofTexts(whole) ?? ofLinks(pages, whole, mask);
  if (!difference) return undefined;
  const own = map(pages, (page) => withoutTrails(page) ?? page);
  if (own.from === pages.from && own.to === pages.to) return difference;
  const texts = map(own, (page) => mask(readText(page).text));
  return ofTexts(texts) ?? ofLinks(own, texts, mask);
}

/** `texts` are those of `readText`. */
export async function differenceOf(
  pages: Pair<Document>,
  texts: Pair<string>,
  mask?: Mask,
): Promise<Difference | undefined> {
  const whole = map(texts, mask ?? String);
  const areBoth = (test: (page: Document) => boolean): boolean => test(pages.from) && test(pages.to);
  if (areBoth((page) => page.size <= LARGEST_JSON && isJson(page)))
    return ofJson(pages, whole, mask).catch(() => ofTexts(whole));
  const kind = kindOf(pages.to);
  if ((kind === 'pdf' || kind === 'office') && areBoth((page) => page.size <= MAX_READ_BYTES && kindOf(page) === kind))
    return ofFiles(pages, kind, mask);
  if (areBoth(isFeed)) return ofTexts(map(whole, withoutBuildDate));
  return areBoth(({ isHtml }) => isHtml) ? ofHtml(pages, whole, mask) : ofTexts(whole);
}
