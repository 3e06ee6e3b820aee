import type { Image, Link, RootContent, Text } from 'mdast';
import { gfmFootnoteToMarkdown } from 'mdast-util-gfm-footnote';
import { gfmStrikethroughToMarkdown } from 'mdast-util-gfm-strikethrough';
import { gfmTableToMarkdown } from 'mdast-util-gfm-table';
import { defaultHandlers, type Handle, type Options, toMarkdown } from 'mdast-util-to-markdown';
import type { Anchor } from '../types.ts';

declare module 'mdast' {
  interface Data {
    /** The fragment that leads to a block. */
    anchor?: string;
  }
}

/** The library also escapes `snake_case` and `AT&T`, which no reader takes for markup, and which people search for. */
const NEEDLESS_ESCAPE = /(?<=[\p{L}\p{N}])\\(?=_[\p{L}\p{N}])|\\(?=&[A-Za-z])(?!&\w+;)/gu;

/** Balanced brackets may stay, so that the address reads as it does on the site. */
export function destination(url: string): string {
  const isBalanced = !/[()]/.test(url.replace(/\([^()]*\)/g, ''));
  const unsafe = isBalanced ? /[ \\<>|`]/g : /[ \\<>|`()]/g;
  const encoded = url.replace(unsafe, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
  return encoded.replace(/&(?=#?\w+;)/g, '\\&');
}

/** Most text has no sign that could be markup, and the library takes long to find that out. */
const MAY_BE_MARKUP = /^ ?[^\p{L} ]|[\\`*_[\]<&|~\t\r\n]|[!#]$/u;

const text: Handle = ({ value }: Text, _parent, state, info) =>
  MAY_BE_MARKUP.test(value) ||
  (value[0] === ' ' && info.before === '\n') ||
  (value.endsWith(' ') && info.after === '\n')
    ? state.safe(value, info).replace(NEEDLESS_ESCAPE, '')
    : value;

const link: Handle = (node: Link, _parent, state, info) => {
  const exit = state.enter('label');
  const words = state.containerPhrasing(node, { ...info, before: '[', after: ']' });
  exit();
  return `[${words}](${destination(node.url)})`;
};

const image: Handle = (node: Image, _parent, state) => {
  const exit = state.enter('label');
  const alt = state.safe(node.alt, { before: '[', after: ']' }).replace(NEEDLESS_ESCAPE, '');
  exit();
  return `![${alt}](${destination(node.url)})`;
};

/** Formulas and tags are written as they are, but for the sign that would end a table's cell. */
const html: Handle = (node: Text, _parent, state) =>
  state.stack.includes('tableCell') ? node.value.replaceAll('|', '\\|') : node.value;

const startingWith = (handle: Handle, first: string): Handle => Object.assign(handle, { peek: () => first });

const tables = gfmTableToMarkdown({ tablePipeAlign: false });

const OPTIONS: Options = {
  bullet: '-',
  rule: '-',
  extensions: [tables, gfmFootnoteToMarkdown(), gfmStrikethroughToMarkdown()],
  handlers: { text, html: startingWith(html, '<'), link: startingWith(link, '['), image: startingWith(image, '!') },
};

export const serialize = (children: RootContent[]): string => toMarkdown({ type: 'root', children }, OPTIONS).trimEnd();

/** The same, with the lines on which the blocks that have an anchor begin. */
export function serializeAnchored(children: RootContent[]): { markdown: string; anchors: Anchor[] } {
  const anchors: Anchor[] = [];
  const noting =
    (handle: Handle): Handle =>
    (node: RootContent, parent, state, info) => {
      const fragment = node.data?.anchor;
      if (fragment !== undefined && fragment !== (anchors.at(-1)?.fragment ?? ''))
        anchors.push({ line: info.now.line - 1, fragment });
      return handle(node, parent, state, info);
    };
  const handlers = {
    ...OPTIONS.handlers,
    heading: noting(defaultHandlers.heading),
    paragraph: noting(defaultHandlers.paragraph),
    code: noting(defaultHandlers.code),
    table: noting(tables.handlers!.table!),
  };
  return { markdown: toMarkdown({ type: 'root', children }, { ...OPTIONS, handlers }).trimEnd(), anchors };
}

/** Plain text as one paragraph of Markdown. */
export const escapeText = (value: string): string =>
  serialize([{ type: 'paragraph', children: [{ type: 'text', value }] }]);
