/** Turns boxes into mdast, the syntax tree from which the unified project's serializer writes Markdown. */
import type { BlockContent, Heading, ListItem, RootContent } from 'mdast';
import { type Box, findBoxes, isBox } from '../boxes.ts';
import { isBlock, isHeading, setOf, withClass } from '../elements.ts';
import type { MarkAnchor } from './anchors.ts';
import { languageOf } from './code.ts';
import { withFieldsApart } from './fields.ts';
import type { Footnotes } from './footnotes.ts';
import { type InlineSettings, writeInline, writeInlineCode, writeLines, writeText } from './inline.ts';
import { type Items, listOf, numberedLists } from './numbering.ts';
import { asBlocks, asLine, type MarkdownNode, formula, label, text } from './phrasing.ts';
import { writeLayoutRow, writeNoteTable, writeTable } from './tables.ts';
import { findTabs } from './tabs.ts';

const hasNoteClass = withClass(
  /admonition(?:block)?|callout|(?:markdown-)?alert|theme-admonition|custom-block|note|tip|warning|caution|important/,
);
const isNoteTitle = withClass(
  /(?:admonition|callout|markdown-alert|custom-block|topic|sidebar)[-_]*(?:title|heading)\S*|rubric/,
);
const isSignature = withClass(/sig|(?:member-|type-)?signature|memproto/);

/** Each of these marks every line within it, so that output would grow with the square of their depth. */
const MARKS_LINES = setOf('blockquote ul ol menu dir table sup sub q rt');
const DEEPEST = 16;

export const isNote = ({ tag, element }: Box): boolean =>
  (tag === 'div' || tag === 'aside' || tag === 'section') && (element.attribs.role === 'note' || hasNoteClass(element));

/** Quote marks would end up in copied code. So code that a quote only indents is not quoted, nor is a note with code. */
const quote = (children: BlockContent[], unlessCode: 'every' | 'some'): BlockContent[] =>
  children.length === 0 || children[unlessCode](({ type }) => type === 'code')
    ? children
    : [{ type: 'blockquote', children }];

export function writeBlocks(
  content: Box,
  footnotes: Footnotes,
  settings: InlineSettings,
  markAnchor?: MarkAnchor,
): RootContent[] {
  const tabs = findTabs(content);
  let nesting = 0;
  const inside = (box: Box): MarkdownNode[] =>
    withFieldsApart(box).flatMap((child) =>
      box.keepsLines && !isBox(child) ? writeLines(child, settings) : write(child),
    );
  const blocksIn = (box: Box): BlockContent[] => asBlocks(inside(box));

  function writeList(list: Box): BlockContent[] {
    const items: ListItem[] = [];
    const byBox: Items = new Map();
    const before: BlockContent[] = [];
    const visit = (child: Box | string): void => {
      const children = asBlocks(write(child));
      if (children.length === 0) return;
      const isItem = isBox(child) && !/^[ou]l$/.test(child.tag);
      // A list that stands directly in another belongs to the item before it.
      if (!isItem) return void (items.at(-1)?.children ?? before).push(...children);
      const [tick] = findBoxes(
        child,
        ({ tag }) => tag === 'input',
        ({ tag }) => !/^[ou]l$/.test(tag),
      );
      if (tick && children[0]?.type === 'paragraph') {
        children[0].children.unshift({
          type: 'html',
          value: tick.element.attribs.checked === undefined ? '[ ] ' : '[x] ',
        });
      }
      items.push({ type: 'listItem', children, spread: children.filter(({ type }) => type !== 'list').length > 1 });
      byBox.set(child, items.at(-1)!);
    };
    list.children.forEach(visit);
    if (items.length === 0) return before;
    // Some generators wrap a page's sections in a list.
    if (list.tag !== 'ol' && items.every(({ children }) => children[0]!.type === 'heading')) {
      return [...before, ...items.flatMap(({ children }) => children as BlockContent[])];
    }
    for (const item of items)
      item.spread ||= item.children.some((child, index) => index > 0 && (child.type !== 'list' || child.start !== 1));
    return [...before, ...(list.tag === 'ol' ? numberedLists(list, byBox) : [listOf(items)])];
  }

  function writeHeading(box: Box, depth: number): BlockContent[] {
    const children = asLine(inside(box), text(' '));
    return children.length > 0 ? [{ type: 'heading', depth: depth as Heading['depth'], children }] : [];
  }

  function writeBlock(box: Box): BlockContent[] {
    const { tag, element } = box;
    if (isHeading(tag)) return writeHeading(box, Number(tag[1]));
    if (element.attribs.role === 'heading')
      return writeHeading(box, Number(/^[1-6]$/.exec(element.attribs['aria-level'] ?? '') ?? 2));
    if (isSignature(element) && box.prose < 1000 && /^(?:dt|div)$/.test(tag)) {
      const code = asBlocks(writeInlineCode(box, settings));
      return tag === 'dt' ? label(code) : code;
    }
    switch (tag) {
      case 'ul':
      case 'ol':
      case 'menu':
      case 'dir':
        return writeList(box);
      case 'table':
        return (
          (box.parent && isNote(box.parent) ? writeNoteTable(box, inside) : undefined) ??
          writeTable(box, inside) ??
          blocksIn(box)
        );
      case 'tr':
        return writeLayoutRow(box, inside) ?? blocksIn(box);
      case 'blockquote':
        return quote(blocksIn(box), 'every');
      case 'hr':
        return [{ type: 'thematicBreak' }];
      case 'dt':
      case 'summary':
      case 'legend':
        return label(inside(box));
      default:
        if (isNoteTitle(element)) return label(inside(box));
        return isNote(box) && !(box.parent && isNote(box.parent)) ? quote(blocksIn(box), 'some') : blocksIn(box);
    }
  }

  function writeBox(box: Box): MarkdownNode[] {
    if (box.code !== undefined)
      return box.code ? [{ type: 'code', lang: languageOf(box.element), value: box.code }] : [];
    if (box.formula) return box.formula.isDisplay ? asBlocks([formula(box.formula)]) : [formula(box.formula)];
    if (!MARKS_LINES.has(box.tag) && !isNote(box)) return writeElement(box);
    if (nesting === DEEPEST) return isBlock(box.tag) ? blocksIn(box) : inside(box);
    nesting++;
    const nodes = writeElement(box);
    nesting--;
    return nodes;
  }

  function writeElement(box: Box): MarkdownNode[] {
    if (!isBlock(box.tag)) return writeInline(box, () => inside(box), settings);
    const blocks = writeBlock(box);
    if (isHeading(box.tag) || box.tag === 'dt' || box.tag === 'summary' || box.element.attribs.role === 'heading')
      markAnchor?.(box.element, blocks);
    // Even an empty block parts the words on its two sides.
    return blocks.length > 0 ? blocks : [text(' ')];
  }

  function write(box: Box | string): MarkdownNode[] {
    if (!isBox(box)) return writeText(box, settings);
    if (footnotes.notes.has(box) || tabs.moved.has(box.element)) return [];
    const identifier = footnotes.marks.get(box);
    if (identifier) return [{ type: 'footnoteReference', identifier }];
    const name = tabs.names.get(box);
    return name ? [...label([text(name)]), ...asBlocks(writeBox(box))] : writeBox(box);
  }

  const blocks = asBlocks(writeBox(content));
  const isText = ({ type }: BlockContent): boolean => type !== 'thematicBreak';
  return [
    ...blocks.slice(Math.max(0, blocks.findIndex(isText)), blocks.findLastIndex(isText) + 1),
    ...[...footnotes.notes].map(([note, identifier]) => ({
      type: 'footnoteDefinition' as const,
      identifier,
      children: blocksIn(note),
    })),
  ];
}
