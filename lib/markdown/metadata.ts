/** What a page says about itself: its title, author and date, and whether it is a news story or a blog post. */
import { collapse } from '../document/visible-text.ts';
import { type Box, findBoxes, textOf } from './boxes.ts';
import { type PageIndex, rawText, withClass } from './elements.ts';

export interface Metadata {
  title: string;
  author?: string;
  published?: string;
  /** Its markup calls it an article or a post. */
  claimsStory: boolean;
}

type JsonLdNode = Record<string, unknown>;

const SEPARATOR = /\s[|\-–—·•»:/]+\s/;
const LONGEST_FIELD = 1000;

const isByline = withClass(/\S*byline\S*|author|author-name/);
const comparable = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
const stringOf = (value: unknown): string => (typeof value === 'string' ? collapse(value).slice(0, LONGEST_FIELD) : '');

function storyIn({ scripts }: PageIndex): JsonLdNode | undefined {
  for (const script of scripts.filter(({ attribs }) => attribs.type === 'application/ld+json')) {
    try {
      const outer = ([] as JsonLdNode[]).concat(JSON.parse(rawText(script)) as JsonLdNode);
      const things = outer.flatMap((thing) => (thing['@graph'] ?? thing) as JsonLdNode[]);
      const story = things.find((thing) => /(?<!Tech)Article|BlogPosting/.test(String(thing['@type'])));
      if (story) return story;
    } catch {
      // Broken JSON-LD says nothing, and the page's other markup may.
    }
  }
  return undefined;
}

/** The main heading where the page's titles agree with it, since it alone is free of the site's name. */
function titleOf(index: PageIndex, story: JsonLdNode | undefined, page: Box): string {
  const own = stringOf(index.title && rawText(index.title));
  const declared = [index.meta.get('og:title'), story?.headline, index.meta.get('twitter:title')].map(stringOf);
  const titles = [...declared, own].filter(Boolean);
  const site = comparable(index.meta.get('og:site_name') ?? '');
  const headings = findBoxes(page, ({ tag, letters }) => tag === 'h1' && letters > 0)
    .slice(0, 10)
    .map((box) => stringOf(textOf(box)));
  const agrees = (heading: string): boolean =>
    comparable(heading) !== site &&
    titles.some(
      (title) =>
        comparable(title).startsWith(comparable(heading)) ||
        (comparable(title).includes(comparable(heading)) && heading.length > title.length / 2),
    );
  const agreed = headings.filter(agrees).sort((a, b) => b.length - a.length)[0];
  const parts = (titles[0] ?? '').split(SEPARATOR);
  const endsWithSite = parts.length > 1 && comparable(parts.at(-1)!) === site;
  const bare = endsWithSite ? titles[0]!.slice(0, -parts.at(-1)!.length).replace(/\s\S+\s$/, '') : titles[0];
  return agreed ?? bare ?? headings[0] ?? '';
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

export function readMetadata(index: PageIndex, page: Box): Metadata {
  const { meta } = index;
  const story = storyIn(index);
  const author = authorOf(index, story, page);
  const published = stringOf(story?.datePublished ?? meta.get('article:published_time') ?? meta.get('datepublished'));
  return {
    title: titleOf(index, story, page),
    ...(author && { author }),
    ...(published && { published }),
    claimsStory: story !== undefined || published !== '' || /article|blog/i.test(meta.get('og:type') ?? ''),
  };
}
