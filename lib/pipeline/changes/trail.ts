/** A list of the pages that the visitor has just seen follows the order of the crawl, and says nothing of the page. */
import { Parser } from 'htmlparser2';
import type { Document } from '../../document/document.ts';
import { renderedDocument } from '../../document/rendered-document.ts';
import { collapse } from '../../document/visible-text.ts';

const NAMES = 'bread[-_ ]?crumbs?|recently[-_ ]?(?:viewed|visited)(?:[-_ ]?(?:pages|items|products))?';
const [MENTION, NAME] = [new RegExp(NAMES, 'i'), new RegExp(`^(?:${NAMES})$`, 'i')];
const LARGEST_PAGE = 2_000_000;
/** A box that has more text, or the page's heading, holds more than a trail. */
const LONGEST_TRAIL = 1000;
const DEEPEST_IN_LINK = 10;

const isNamedTrail = ({ id = '', class: classes = '', 'aria-label': label = '' }: Record<string, string>): boolean =>
  [id, label, ...classes.split(/\s+/)].some((name) => NAME.test(name));

interface Box {
  start: number;
  /** The elements that are open in it. */
  open: string[];
  text: string;
  unlinked: string;
  hasHeading: boolean;
}

/** Of each trail only the words outside its links stay. Returns `undefined` for a page that has none. */
export function withoutTrails(page: Document): Document | undefined {
  if (!page.isHtml || page.size > LARGEST_PAGE || !MENTION.test(page.text)) return undefined;
  const html = page.text;
  const kept: string[] = [];
  let copied = 0;
  let box: Box | undefined;
  const parser: Parser = new Parser({
    onopentag(tag, attributes) {
      if (isNamedTrail(attributes))
        box ??= { start: parser.startIndex, open: [], text: '', unlinked: '', hasHeading: false };
      if (!box) return;
      box.open.push(tag);
      box.hasHeading ||= tag === 'h1';
    },
    ontext(text) {
      if (!box || /^(?:script|style)$/.test(box.open.at(-1)!)) return;
      box.text += text;
      if (!box.open.includes('a', -DEEPEST_IN_LINK)) box.unlinked += ` ${text}`;
    },
    onclosetag(_tag, isImplied) {
      box?.open.pop();
      if (!box || box.open.length > 0) return;
      if (!isImplied && !box.hasHeading && collapse(box.text).length <= LONGEST_TRAIL) {
        kept.push(html.slice(copied, box.start), ...(box.unlinked.match(/[\p{L}\p{N}]+/gu) ?? []));
        copied = parser.endIndex + 1;
      }
      box = undefined;
    },
  });
  parser.end(html);
  return copied > 0 ? renderedDocument(page, [...kept, html.slice(copied)].join(' ')) : undefined;
}
