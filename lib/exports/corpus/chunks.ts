/** Cuts a page's Markdown into pieces for a search index or a language model. */
import { hash } from 'node:crypto';
import MarkdownIt from 'markdown-it';
import type { Anchor } from '../../markdown/types.ts';
import type { MarkdownPage } from '../markdown.ts';
import { notesFor, takeNotes, type WithoutNotes } from './notes.ts';

export interface Chunk {
  /** It stays the same for as long as the page has a chunk with this text. */
  id: string;
  url: string;
  title: string;
  /** The headings that it stands under, outermost first. */
  headings: string[];
  /** The URL, with the anchor or the PDF's page at which it begins. */
  link: string;
  text: string;
}

export interface Cutting {
  size?: number;
  isPlainText?: boolean;
  anchors?: Anchor[];
  /** True begins a new chunk at every anchor, and not only at headings and a PDF's pages. */
  atEachAnchor?: boolean;
}

/** In UTF-16 code units. */
const CHUNK_SIZE = 2000;

interface Block {
  type: string;
  /** Its first line. It reaches to the next block, so that no line is left out. */
  start: number;
  children: Block[];
  heading?: { depth: number; text: string };
}

/** Text that stays together. `head` is the head of its table, which goes before it if it begins a chunk. */
interface UnbrokenText {
  text: string;
  head?: string;
  /** The line on which it, or its paragraph, begins. */
  line: number;
}

/** How much of a chunk's size a text takes. */
type Measure = (text: string) => number;

/** Whether two lines must lie in different chunks. */
type Breaks = (from: number, to: number) => boolean;

const never: Breaks = () => false;
const lengthOf: Measure = (text) => text.trimEnd().length;

/** Ever finer places to cut prose: after lines, sentences and words. */
const CUTS = [/(?<=\n)/, /(?<=[.!?] |[。！？])(?!\[\^)(?![^[\]]{0,200}\]\()/, /(?<= )(?![^[\]]{0,200}\]\()/, /(?<= )/];

const markdownParser = new MarkdownIt();
/** It finds paragraphs and nothing else. */
const plainParser = new MarkdownIt('zero');

function blocksIn(markdown: string, isPlainText: boolean): Block[] {
  const open: Block[] = [{ type: 'root', start: 0, children: [] }];
  for (const { type, map, nesting, tag, children } of (isPlainText ? plainParser : markdownParser).parse(
    markdown,
    {},
  )) {
    const parent = open.at(-1)!;
    if (nesting < 0) open.pop();
    else if (type !== 'inline') {
      const heading = type === 'heading_open' ? { depth: Number(tag[1]), text: '' } : undefined;
      parent.children.push({ type: type.replace('_open', ''), start: map?.[0] ?? parent.start, children: [], heading });
      if (nesting > 0) open.push(parent.children.at(-1)!);
    } else if (parent.heading)
      parent.heading.text = children!
        .map(({ content }) => content)
        .join('')
        .trim();
  }
  return open[0]!.children;
}

function cutProse(text: string, room: number, measure: Measure, level = 0): string[] {
  const cut = CUTS[level];
  if ((cut ? measure : lengthOf)(text) <= room) return [text];
  return cut ? text.split(cut).flatMap((part) => cutProse(part, room, measure, level + 1)) : [...text];
}

function piecesOf(
  { type, children }: Block,
  lines: string[],
  start: number,
  end: number,
  room: number,
  measure: Measure,
  breaks: Breaks = never,
): UnbrokenText[] {
  const own = lines.slice(start, end);
  const text = own.join('');
  const isWhole = measure(text) <= room && !breaks(start, end - 1);
  if (isWhole || type === 'fence' || type === 'code_block') return [{ text, line: start }];
  if (type === 'table') {
    const head = own.slice(0, 2).join('');
    return [
      { text: own.slice(0, 3).join(''), line: start },
      ...own.slice(3).map((row) => ({ text: row, head, line: start })),
    ];
  }
  if (children.length === 0) return cutProse(text, room, measure).map((part) => ({ text: part, line: start }));
  return children.flatMap((child, index) =>
    piecesOf(child, lines, index === 0 ? start : child.start, children[index + 1]?.start ?? end, room, measure, breaks),
  );
}

/** A chunk that begins inside a list would otherwise read as indented code. */
function dedented(text: string): string {
  const indent = /^ */.exec(text)![0].length;
  return indent === 0 ? text : text.replace(new RegExp(`^ {1,${indent}}`, 'gm'), '');
}

function packed(pieces: UnbrokenText[], size: number, measure: Measure, breaks: Breaks = never): UnbrokenText[] {
  const packs: UnbrokenText[] = [];
  const fits = (before: string, text: string): boolean =>
    before.length + lengthOf(text) <= size && measure(before + text) <= size;
  for (const { text, head = '', line } of pieces) {
    const last = packs.at(-1);
    const isApart = last !== undefined && breaks(last.line, line);
    // What is too long anyway, or has an anchor of its own, keeps its heading.
    const followsHeading =
      last && (!fits('', text) || (isApart && fits(last.text, text))) && /^#+ .*\s*$/.test(last.text);
    if (last && ((!isApart && fits(last.text, text)) || followsHeading || text.trim() === '')) {
      last.text += text;
      if (isApart && followsHeading) last.line = line;
    } else packs.push({ text: fits(head, text) ? head + text : text, line });
  }
  return packs;
}

function withoutNotes(markdown: string, isPlainText: boolean): WithoutNotes {
  if (isPlainText || !/^\[\^/m.test(markdown)) return { body: markdown, notes: new Map() };
  const code = new Set<number>();
  for (const { type, map } of markdownParser.parse(markdown, {}))
    if (type === 'fence') for (let line = map![0]; line < map![1]; line++) code.add(line);
  return takeNotes(markdown, (line) => code.has(line));
}

function cutNote(note: string, size: number): string[] {
  const text = note.replace(/^(?: {4}|\t)/gm, '');
  const lines = text.split(/(?<=\n)/);
  const whole = { type: 'section', start: 0, children: blocksIn(text, false) };
  return packed(piecesOf(whole, lines, 0, lines.length, size, lengthOf), size, lengthOf).map((part) => part.text);
}

/** The fragment that holds on each line of a page. */
function fragmentsOf(anchors: Anchor[], markdown: string): string[] {
  const fragments = Array<string>(anchors.length > 0 ? markdown.split('\n').length : 0).fill('');
  for (const [index, { line, fragment }] of anchors.entries()) fragments.fill(fragment, line, anchors[index + 1]?.line);
  return fragments;
}

/** The URL of an app's route already has its fragment. */
const linkTo = (url: string, fragment: string): string =>
  fragment && !url.includes('#') ? `${url}#${encodeURI(fragment.replace(/\p{Cs}/gu, ''))}` : url;

export function chunksOf(
  { url, title, markdown: whole }: Pick<MarkdownPage, 'url' | 'title' | 'markdown'>,
  { size = CHUNK_SIZE, isPlainText = false, anchors = [], atEachAnchor = false }: Cutting = {},
): Chunk[] {
  const { body: markdown, notes, origins } = withoutNotes(whole, isPlainText);
  const fragments = fragmentsOf(anchors, whole);
  const fragmentAt = (line: number): string => fragments[origins?.[line] ?? line] ?? '';
  const breaks = (from: number, to: number): boolean =>
    fragmentAt(from) !== fragmentAt(to) && (atEachAnchor || /^page=\d+$/.test(fragmentAt(to)));
  const carriedBy = (text: string): string[] => notesFor(text, notes).filter((note) => note.length <= size);
  const withNotes = (text: string): string => [text.trimEnd(), ...carriedBy(text)].join('\n\n');
  // Notes take at most half the size from their text, which would otherwise be cut to single words.
  const measure: Measure = (text) => Math.min(withNotes(text).length, lengthOf(text) + size / 2);
  const lines = markdown.split(/(?<=\n)/);
  const sections: Block[][] = [];
  for (const block of blocksIn(markdown, isPlainText)) {
    if (block.heading || sections.length === 0) sections.push([block]);
    else sections.at(-1)!.push(block);
  }
  if (sections.length === 0) sections.push([{ type: 'paragraph', start: 0, children: [] }]);

  const chunks: Chunk[] = [];
  const repeats = new Map<string, number>();
  let path: NonNullable<Block['heading']>[] = [];
  let link = url;
  const add = (text: string): void => {
    repeats.set(text, (repeats.get(text) ?? 0) + 1);
    const id = hash('sha256', JSON.stringify([url, text, repeats.get(text)])).slice(0, 32);
    chunks.push({ id, url, title, headings: path.map((above) => above.text), link, text });
  };
  const unwritten = new Set(notes.values());
  const addNote = (note: string): void => cutNote(note, size).forEach((part) => add(dedented(part).trimEnd()));
  for (const [index, children] of sections.entries()) {
    const { heading, start } = children[0]!;
    const next = sections[index + 1]?.[0];
    if (heading) path = [...path.filter(({ depth }) => depth < heading.depth), heading];
    const [first, end] = [index === 0 ? 0 : start, next?.start ?? lines.length];
    // A heading with only subsections below it is among their headings.
    const isBare = heading && lines.slice(first, end).filter((line) => line.trim()).length === 1;
    if (isBare && notesFor(lines[start]!, notes).length === 0 && (next?.heading?.depth ?? 0) > heading.depth) continue;
    const room = Math.max(size / 2, size - (heading ? lines[start]!.length + 1 : 0));
    const pieces = piecesOf({ type: 'section', start, children }, lines, first, end, room, measure, breaks);
    for (const { text: written, line } of packed(pieces, size, measure, breaks)) {
      link = linkTo(url, fragmentAt(line));
      const isIndentedCode = written.startsWith('    ') && children.some((block) => block.type === 'code_block');
      const text = (isIndentedCode ? written : dedented(written)).trimEnd();
      if (text || notes.size === 0) add(withNotes(text));
      for (const note of notesFor(text, notes)) if (unwritten.delete(note) && note.length > size) addNote(note);
    }
  }
  link = url;
  unwritten.forEach(addNote);
  return chunks;
}
