/** Plain text and Markdown files. Their text stays as it is written, but for line ends and relative links. */
import MarkdownIt from 'markdown-it';
import { parseDocument } from 'yaml';
import { formatSize } from '../job/units.ts';
import type { Document } from '../document/document.ts';
import { collapse } from '../document/visible-text.ts';
import { firstLineOf } from './titles.ts';
import type { LinkedArticle } from './types.ts';
import { resolve, urlsIn } from './writing/addresses.ts';
import { destination } from './writing/serialize.ts';

const MOST_BYTES = 20_000_000;
const FRONT_MATTER = /^---[ \t]*\n(\w[\w-]*:[^]{0,20000}?)\n---[ \t]*(?:\n|$)/;
/** A code span, which is passed over, or else the text before a link's address and the address. */
const ADDRESS = /(`+)[^`].{0,1000}?\1|(\]\(\s*|^ {0,3}\[[^^\]][^\]]*\]:\s*)(<[^<>]*>|(?:[^\s()]|\([^\s()]*\))+)/g;

const parser = new MarkdownIt({ html: true });
const tidy = (text: string): string =>
  text
    .replace(/\r\n?/g, '\n')
    .replace(/^\s*\n/, '')
    .trimEnd();

function readPlainText(written: string): LinkedArticle {
  const markdown = tidy(written);
  return { title: firstLineOf(markdown), markdown, links: urlsIn(markdown) };
}

function readMarkdownFile(written: string, url: string): LinkedArticle {
  const whole = tidy(written);
  const [matter = '', yaml = ''] = FRONT_MATTER.exec(whole) ?? [];
  const declared: unknown = parseDocument(yaml).get('title');
  const lines = tidy(whole.slice(matter.length)).split('\n');
  const blocks = parser.parse(lines.join('\n'), {});
  const inline = blocks.flatMap(({ children }) => children ?? []);
  const links = inline.flatMap((token) => {
    if (token.type === 'link_open') return String(token.attrGet('href'));
    return token.type === 'text' ? urlsIn(token.content) : [];
  });

  const verbatim = new Set<number>();
  for (const { type, map } of blocks) {
    if (map && /^(?:fence|code_block|html_block)$/.test(type)) for (let n = map[0]; n < map[1]; n++) verbatim.add(n);
  }
  const absolute = (all: string, ticks: string | undefined, before: string, address: string): string => {
    const reference = ticks ? '' : address.replace(/^<(.*)>$/, '$1');
    const target = ticks || URL.canParse(reference) ? undefined : resolve(reference, url);
    return target ? before + destination(target) : all;
  };
  const markdown = lines.map((line, n) => (verbatim.has(n) ? line : line.replace(ADDRESS, absolute))).join('\n');

  const heading = blocks.find((_, index) => blocks[index - 1]?.type === 'heading_open')?.children ?? [];
  const words = heading.filter(({ type }) => type === 'text' || type === 'code_inline').map(({ content }) => content);
  const title = collapse(typeof declared === 'string' ? declared : words.join('')) || firstLineOf(markdown);
  return { title, markdown, links };
}

export function readTextFile(page: Document, kind: 'markdown' | 'text'): LinkedArticle {
  if (page.size > MOST_BYTES) throw new Error(`the text is larger than ${formatSize(MOST_BYTES)}`);
  return kind === 'text' ? readPlainText(page.text) : readMarkdownFile(page.text, page.url);
}
