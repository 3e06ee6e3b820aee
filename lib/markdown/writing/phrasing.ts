/** Builds lines of text in mdast, with white space as a browser shows it. */
import type { BlockContent, PhrasingContent, RootContent } from 'mdast';
import type { Formula } from './formulas.ts';

/** What an element becomes: blocks, pieces of a line, or both. */
export type MarkdownNode = BlockContent | PhrasingContent;
type Mark = 'emphasis' | 'strong' | 'delete';

const BLOCK_TYPES = new Set(['blockquote', 'code', 'heading', 'list', 'paragraph', 'table', 'thematicBreak']);
const WORD_CHARACTER = /[^\s\p{P}\p{S}]/u;

export const text = (value: string): PhrasingContent => ({ type: 'text', value });
export const html = (value: string): PhrasingContent => ({ type: 'html', value });
export const isPhrasing = (node: RootContent): node is PhrasingContent => !BLOCK_TYPES.has(node.type);
const isMark = (node: PhrasingContent): node is PhrasingContent & { type: Mark } =>
  node.type === 'emphasis' || node.type === 'strong' || node.type === 'delete';
const isSpace = (node: PhrasingContent): boolean =>
  node.type === 'break' || (node.type === 'text' && node.value.trim() === '');

/** One line of TeX. A space after `<` means nothing to TeX, and keeps a Markdown reader from seeing a tag. */
export function formula({ tex, isDisplay }: Formula): PhrasingContent {
  const line = tex
    .replace(/(?<!\\)%.*$/gm, '')
    .replace(/\s+/g, ' ')
    .replace(/<(?=\S)/g, '< ')
    .replaceAll('](', '] (')
    .trim();
  return html(isDisplay ? `$$${line}$$` : `$${line}$`);
}

/** Joins neighbours of one kind, which Markdown could not tell apart. */
function joined(nodes: PhrasingContent[]): PhrasingContent[] {
  const result: PhrasingContent[] = [];
  for (const node of nodes) {
    const last = result.at(-1);
    if (node.type === 'text' && node.value === '') continue;
    if (node.type === 'text' && last?.type === 'text') {
      result[result.length - 1] = text(last.value + (last.value.endsWith(' ') ? node.value.trimStart() : node.value));
    } else if (node.type === 'inlineCode' && last?.type === 'inlineCode') {
      result[result.length - 1] = { ...last, value: last.value + node.value };
    } else if (last && isMark(node) && isMark(last) && last.type === node.type) {
      result[result.length - 1] = { ...last, children: joined([...last.children, ...node.children]) };
    } else result.push(node);
  }
  return result;
}

/** Returns the nodes without white space or line breaks at their ends. */
export function trimmed(nodes: PhrasingContent[]): PhrasingContent[] {
  const all = joined(nodes);
  const line = all.slice(
    Math.max(
      0,
      all.findIndex((node) => !isSpace(node)),
    ),
    all.findLastIndex((node) => !isSpace(node)) + 1,
  );
  return line.flatMap((node, index) => {
    if (node.type !== 'text') return node;
    const [before, after] = [line[index - 1]?.type ?? 'break', line[index + 1]?.type ?? 'break'];
    const start = before === 'break' ? node.value.trimStart() : node.value;
    const value = after === 'break' ? start.trimEnd() : start;
    return value ? text(value) : [];
  });
}

/** Markdown cannot open emphasis between a letter and punctuation, nor next to other emphasis. There the words stand plain. */
function withSoundMarks(nodes: PhrasingContent[]): PhrasingContent[] {
  const isWord = (node: PhrasingContent | undefined, end: 0 | -1): boolean =>
    node?.type === 'text' && WORD_CHARACTER.test(node.value.at(end) ?? '');
  const result: PhrasingContent[] = [];
  for (const [index, node] of nodes.entries()) {
    if (!('children' in node)) {
      result.push(node);
      continue;
    }
    const children = withSoundMarks(node.children);
    const [last, next] = [result.at(-1), nodes[index + 1]];
    const opens = !(last && isMark(last)) && (isWord(children[0], 0) || !isWord(last, -1));
    const closes = isWord(children.at(-1), -1) || !(isWord(next, 0) || (next && isMark(next)));
    if (!isMark(node) || (opens && closes)) result.push({ ...node, children });
    else for (const child of children) result.push(child);
  }
  return joined(result);
}

export const lineOf = (nodes: PhrasingContent[]): PhrasingContent[] => withSoundMarks(trimmed(nodes));

/** Puts each run of phrasing in a paragraph. Two line breaks in a row end one. */
export function asBlocks(nodes: MarkdownNode[]): BlockContent[] {
  const blocks: BlockContent[] = [];
  let run: PhrasingContent[] = [];
  const close = (): void => {
    const children = run.length > 0 ? lineOf(run) : run;
    if (children.length > 0) blocks.push({ type: 'paragraph', children });
    run = [];
  };
  for (const node of nodes) {
    if (!isPhrasing(node)) {
      close();
      blocks.push(node);
    } else if (node.type === 'break' && run.at(-1)?.type === 'break') close();
    else if (!isSpace(node) || node.type === 'break' || (run.length > 0 && !isSpace(run.at(-1)!))) run.push(node);
  }
  close();
  return blocks;
}

/** For places that hold one line only, such as a heading or a table's cell. */
export function asLine(nodes: MarkdownNode[], separator: PhrasingContent): PhrasingContent[] {
  const unbroken = (node: PhrasingContent): PhrasingContent => {
    if (node.type === 'break') return separator;
    return 'children' in node ? { ...node, children: node.children.map(unbroken) } : node;
  };
  const linesOf = (node: RootContent): PhrasingContent[][] => {
    if (node.type === 'paragraph' || node.type === 'heading' || node.type === 'tableCell')
      return [node.children.map(unbroken)];
    if (node.type === 'code')
      return node.value.split('\n').flatMap((value) => (value ? [[{ type: 'inlineCode', value }]] : []));
    if (node.type === 'list' && node.ordered) {
      return node.children.flatMap((item, index) => {
        const [first = [], ...rest] = linesOf(item);
        return [[text(`${(node.start ?? 1) + index}. `), ...first], ...rest];
      });
    }
    return 'children' in node ? node.children.flatMap(linesOf) : [];
  };
  return lineOf(
    asBlocks(nodes)
      .flatMap(linesOf)
      .flatMap((line) => [separator, ...line])
      .slice(1),
  );
}

/** Wraps a line, or each line of some blocks. White space at its ends stays outside, as Markdown needs. */
export function wrapped(nodes: MarkdownNode[], wrap: (line: PhrasingContent[]) => PhrasingContent[]): MarkdownNode[] {
  if (nodes.every(isPhrasing) && nodes.filter(({ type }) => type === 'break').length < 2) {
    const line = trimmed(nodes);
    if (line.length === 0) return nodes;
    const edge = (node: PhrasingContent, space: RegExp): PhrasingContent[] =>
      node.type === 'break' ? [node] : node.type === 'text' && space.test(node.value) ? [text(' ')] : [];
    return [...edge(nodes[0]!, /^ /), ...wrap(line), ...edge(nodes.at(-1)!, / $/)];
  }
  return asBlocks(nodes).map((block) =>
    block.type === 'paragraph' || block.type === 'heading' ? { ...block, children: wrap(block.children) } : block,
  );
}

export function withoutType(type: Mark | 'link', nodes: PhrasingContent[]): PhrasingContent[] {
  return nodes.flatMap((node) => {
    if (!('children' in node)) return node;
    const children = withoutType(type, node.children);
    return node.type === type ? children : { ...node, children };
  });
}

export const marked = (type: Mark, nodes: MarkdownNode[]): MarkdownNode[] =>
  wrapped(nodes, (line) => [{ type, children: withoutType(type, line) }]);

/** A bold line of its own: a term, the title of a note, or the name of a tab. */
export const label = (nodes: MarkdownNode[]): BlockContent[] =>
  asBlocks(nodes).flatMap((block) => (block.type === 'heading' ? block : asBlocks(marked('strong', [block]))));
