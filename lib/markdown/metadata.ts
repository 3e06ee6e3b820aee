/** What a page says about itself: its title, author and date, and what kind of page it is. */
import { collapse } from '../document/visible-text.ts';
import { type Box, closest, findBoxes, holds, textOf } from './boxes.ts';
import { isMain, namesOf } from './content/clutter.ts';
import { isHeading, type PageIndex, rawText, withClass } from './elements.ts';

export interface Metadata {
  title: string;
  author?: string;
  published?: string;
  /** Its markup calls it an article or a post. */
  claimsStory: boolean;
  /** It is a forum's thread, or a question with its answers. */
  isThread: boolean;
  /** Its markup calls it a product, or a list of things. */
  claimsProduct: boolean;
  claimsList: boolean;
}

type JsonLdNode = Record<string, unknown>;

const SEPARATOR = /\s[|\-–—·•»:/]+\s/;
const LONGEST_FIELD = 1000;
const FORUM_SOFTWARE = /discourse|vbulletin|phpbb|xenforo|mybb|flarum|nodebb|vanilla|invision/i;
const FORUM_ADDRESS = /[/.](?:forums?|(?:show|view)?threads?|(?:show|view)topic|discussions?|questions|comments)[/.?]/i;
const FORUM_NAMES =
  / (?:item discussion|postbit|post ?profile|topic (?:post|body)|thread (?:post|starter)|(?:forum|original|first) post|bbp) /;

const isByline = withClass(/\S*byline\S*|author|author-name/);
const comparable = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
const stringOf = (value: unknown): string => (typeof value === 'string' ? collapse(value).slice(0, LONGEST_FIELD) : '');

function thingsIn({ scripts }: PageIndex): JsonLdNode[] {
  return scripts.flatMap((script) => {
    if (script.attribs.type !== 'application/ld+json') return [];
    try {
      const outer = ([] as JsonLdNode[]).concat(JSON.parse(rawText(script)) as JsonLdNode);
      return outer.flatMap((thing) => (thing['@graph'] ?? thing) as JsonLdNode[]).filter(Boolean);
    } catch {
      // Broken JSON-LD says nothing, and the page's other markup may.
      return [];
    }
  });
}

/** The main heading where the page's titles agree with it, since it alone is free of the site's name. */
function titleOf(index: PageIndex, story: JsonLdNode | undefined, page: Box): string {
  const own = stringOf(index.title && rawText(index.title));
  const declared = [index.meta.get('og:title'), story?.headline, index.meta.get('twitter:title')].map(stringOf);
  const titles = [...declared, own].filter(Boolean);
  const site = comparable(index.meta.get('og:site_name') ?? '');
  const all = findBoxes(page, ({ tag, letters }) => isHeading(tag) && letters > 0);
  const textsOf = (boxes: Box[]): string[] => boxes.slice(0, 10).map((box) => stringOf(textOf(box)));
  const headings = textsOf(all.filter(({ tag }) => tag === 'h1'));
  // A book's name may be the only `h1`, above a chapter whose own heading is of a lower rank.
  const [first, ...others] = own.split(SEPARATOR).map(comparable);
  const isFirstPart = (heading: string): boolean =>
    others.length > 0 && comparable(heading) === first && first !== site;
  const chapter = textsOf(all.filter((box) => closest(box, isMain))).find(isFirstPart);
  const outside = textsOf(all.filter((box) => box.tag === 'h1' && !closest(box, isMain)));
  const isSiteName = (heading: string): boolean =>
    comparable(heading) === site ||
    (comparable(heading) === others.at(-1) && outside.includes(heading) && all.some((box) => closest(box, isMain)));
  const agrees = (heading: string): boolean =>
    !isSiteName(heading) &&
    titles.some(
      (title) =>
        comparable(title).startsWith(comparable(heading)) ||
        (comparable(title).includes(comparable(heading)) && heading.length > title.length / 2),
    );
  // A heading that is all a link, and that only ends the title, is the site's name and leads to its home page.
  const linked = textsOf(all.filter((box) => box.tag === 'h1' && box.linked === box.letters));
  const unlinked = headings.filter((heading) => !linked.includes(heading));
  const endsTitle = (heading: string): boolean =>
    comparable(own).endsWith(comparable(heading)) && !comparable(own).startsWith(comparable(heading));
  if (unlinked.length > 0 && !declared.some(Boolean) && !unlinked.some(agrees) && linked.some(endsTitle))
    return chapter ?? unlinked[0]!;
  const agreeing = headings.filter(agrees);
  const ownHeadings = agreeing.filter((heading) => !(linked.includes(heading) && endsTitle(heading)));
  const agreed = (ownHeadings.length > 0 ? ownHeadings : agreeing).sort((a, b) => b.length - a.length)[0];
  const parts = (titles[0] ?? '').split(SEPARATOR);
  const endsWithSite = parts.length > 1 && isSiteName(parts.at(-1)!);
  const bare = endsWithSite ? titles[0]!.slice(0, -parts.at(-1)!.length).replace(/\s\S+\s$/, '') : titles[0];
  return agreed ?? chapter ?? bare ?? headings[0] ?? '';
}

function authorOf({ meta }: PageIndex, story: JsonLdNode | undefined, page: Box): string {
  const named = [story?.author].flat().map((author) => stringOf((author as JsonLdNode | undefined)?.name ?? author));
  const candidates = [
    named.filter(Boolean).join(', '),
    ...['author', 'dc.creator', 'article:author'].map((key) => stringOf(meta.get(key))),
  ];
  const declared = candidates.find((name) => name && !URL.canParse(name));
  if (declared) return declared;
  const [byline] = findBoxes(page, ({ element, letters }) => {
    const { rel, itemprop } = element.attribs;
    return letters > 0 && letters < 100 && (rel === 'author' || itemprop === 'author' || isByline(element));
  });
  return byline ? stringOf(textOf(byline)) : '';
}

export function readMetadata(index: PageIndex, page: Box, url: string): Metadata {
  const { meta } = index;
  const things = thingsIn(index);
  const story = things.find((thing) => /(?<!Tech)Article|BlogPosting/.test(String(thing['@type'])));
  const types = [...things.map((thing) => String(thing['@type'])), ...index.itemTypes, meta.get('og:type')].join(' ');
  const author = authorOf(index, story, page);
  const published = stringOf(story?.datePublished ?? meta.get('article:published_time') ?? meta.get('datepublished'));
  return {
    title: titleOf(index, story, page),
    ...(author && { author }),
    ...(published && { published }),
    claimsStory: story !== undefined || published !== '' || /article|blog/i.test(meta.get('og:type') ?? ''),
    isThread:
      /DiscussionForumPosting|QAPage/.test(types) ||
      FORUM_SOFTWARE.test(meta.get('generator') ?? '') ||
      (!story && (FORUM_ADDRESS.test(url) || holds(page, (box) => FORUM_NAMES.test(namesOf(box))))),
    claimsProduct: /product\b(?!\.group)/i.test(types),
    claimsList: /CollectionPage|ItemList|product\.group/.test(types),
  };
}
