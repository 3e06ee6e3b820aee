/** Code blocks, as highlighters write them. */
import {
  type ChildNode,
  classOf,
  type Element,
  findElement,
  isElement,
  parentOf,
  rawText,
  setOf,
  withClass,
} from '../elements.ts';

const PREFORMATTED = setOf('pre xmp listing');
const LINE_TAGS = setOf('div p li tr');
const NOT_CODE = setOf('button script style svg template textarea');
const NO_LANGUAGE = setOf('default none text plain plaintext nohighlight auto undefined');
const LANGUAGE_CLASS = /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|src-|brush:\s*|sourceCode\s+)([\w+#.-]+)/;
/** Names that some highlighters use as a class with no prefix. */
const BARE_LANGUAGE =
  /(?:^|\s)(bash|sh|shell|console|c|cpp|csharp|css|diff|go|haskell|html|java|javascript|js|json|lisp|perl|php|python|r|ruby|rust|sql|toml|typescript|xml|yaml)(?:\s|$)/;

const hasNumberClass = withClass(
  /\S*(?:line-?_?n(?:o|um(?:ber)?)s?|gutter|blob-num|ln-numbers|crayon-nums)\S*|lnt?|gl/,
);
const isLine = withClass(/line|code-line|token-line|ec-line|cm-line/);
const isListingClass = withClass(/fragment|cm-content/);
const isOverlay = withClass(/ttc|tooltip|copy-?(?:button|btn)\S*|headerlink/);

function isLineNumbers(element: Element): boolean {
  const isMarked = hasNumberClass(element) || element.attribs['data-nosnippet'] !== undefined;
  return isMarked && /^[\s\d.:]*$/.test(rawText(element));
}

/** A cell with nothing but a `pre` that counts 1, 2, 3 is a gutter, whatever it is called. */
function isGutter(cell: Element): boolean {
  if (cell.name !== 'td') return false;
  if (isLineNumbers(cell)) return true;
  if (!findElement(cell, ({ name }) => name === 'pre')) return false;
  const numbers = rawText(cell).trim().split(/\s+/);
  return numbers.every((number, index) => number === String(index + 1));
}

function isNumberedListing(table: Element): boolean {
  const cells = findElement(table, ({ name }) => name === 'tr')?.children.filter(isElement) ?? [];
  return cells.length === 2 && cells[1]!.name === 'td' && isGutter(cells[0]!);
}

function isCodeBlock(element: Element): boolean {
  const { name, attribs, children } = element;
  if (PREFORMATTED.has(name)) return true;
  if (name === 'table') return isNumberedListing(element);
  if (name === 'div') return isListingClass(element) && children.some((child) => isElement(child) && isLine(child));
  if (name !== 'code' || parentOf(element)?.name === 'p') return false;
  const hasLines = children.some((child) => isElement(child) && (child.name === 'br' || child.name === 'div'));
  const keepsSpace =
    /white-space\s*:\s*pre|display\s*:\s*block/.test(attribs.style ?? '') || LANGUAGE_CLASS.test(classOf(element));
  const standsAlone = !/^(?:td|th|dt|li)$/.test(parentOf(element)?.name ?? '');
  return (hasLines && standsAlone) || (keepsSpace && rawText(element).trim().includes('\n'));
}

/** Returns an element's text exactly as a reader would copy it, if it is a code block. */
export function codeIn(element: Element, excluded: ReadonlySet<unknown>): string | undefined {
  if (!isCodeBlock(element)) return undefined;
  const pieces: string[] = [];
  /** A line's element has closed, and may yet be followed by a line break that says the same. */
  let isLineOver = false;
  const add = (text: string): void => {
    if (text === '') return;
    if (isLineOver && !/^\r?\n/.test(text)) pieces.push('\n');
    isLineOver = false;
    pieces.push(text);
  };
  const isMidLine = (): boolean => pieces.length > 0 && !pieces.at(-1)!.endsWith('\n');

  const visit = (node: ChildNode, keepsSpace: boolean): void => {
    if (node.nodeType === 3) return keepsSpace || node.data.trim() ? add(node.data) : undefined;
    if (!isElement(node) || NOT_CODE.has(node.name) || excluded.has(node)) return;
    if (isLineNumbers(node) || isGutter(node) || isOverlay(node)) return;
    if (node.name === 'br') return add('\n');
    if (node.name === 'img') return add(node.attribs.alt ?? '');
    const makesLine = LINE_TAGS.has(node.name) || isLine(node);
    if (makesLine && isMidLine()) add('\n');
    const before = pieces.length;
    const isCell = node.name === 'td' && !findElement(node, ({ name }) => name === 'pre' || name === 'div');
    const keeps = keepsSpace || isCell || isLine(node) || node.name === 'pre' || node.name === 'code';
    for (const child of node.children) visit(child, keeps);
    if (!makesLine) return;
    if (pieces.length === before && node.name !== 'span') pieces.push('\n');
    else isLineOver = pieces.length === before || isMidLine();
  };
  for (const child of element.children) visit(child, element.name !== 'table' && element.name !== 'div');
  const code = pieces.join('').replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  return code.replace(/^(?:[ \t]*\n)+/, '').trimEnd();
}

/** The language that the block, the `code` in it, or a wrapper round it names. */
export function languageOf(block: Element): string | undefined {
  const inner = findElement(block, (element) => element.name === 'code' && !/^[\s\d]*$/.test(rawText(element)));
  const own = inner ? [inner, block] : [block];
  const candidates = [...own];
  for (let wrapper = parentOf(block); wrapper && candidates.length < 5; wrapper = parentOf(wrapper)) {
    if (!/^(?:div|figure)$/.test(wrapper.name) || wrapper.children.filter(isElement).length > 3) break;
    candidates.push(wrapper);
  }
  for (const element of candidates) {
    const { attribs } = element;
    const classes = classOf(element);
    const isHighlighter = own.includes(element) || classes.includes('highlight');
    const bare = isHighlighter ? BARE_LANGUAGE.exec(classes)?.[1] : undefined;
    const named = attribs['data-language'] ?? attribs['data-lang'] ?? LANGUAGE_CLASS.exec(classes)?.[1] ?? bare;
    if (named && /^[\w+#.-]{1,30}$/.test(named)) return NO_LANGUAGE.has(named) ? undefined : named.toLowerCase();
  }
  return undefined;
}
